site_name: Read Left
site_description: >-
  Learn causal attention masks from code that runs. Every grid, heatmap and
  number comes from the code shown.
site_url: !ENV [SITE_URL, ""]

nav:
  - Home: index.md
  - Set up: setup.md
  - "Part 1: The causal mask":
      - 1. Attention in brief: core/attention.md
      - 2. The leak: core/leak.md
      - 3. The mask: core/mask.md
      - 4. The proof: core/proof.md
      - 5. Training and generation: core/training.md
      - 6. The same in PyTorch: core/pytorch.md
      - 7. Where masks are used: core/uses.md
      - 8. Seven mistakes: core/mistakes.md
      - 9. Recap: core/recap.md
      - The notebook: core/notebook.md
  - "Part 2: Masks in real models":
      - Train a model that cheats: real/cheat.md
      - Batches and heads: real/heads.md
      - Padding: real/padding.md
      - Generating with a cache: real/cache.md
      - Windows, prefixes and packing: real/windows.md
      - Minus infinity in 16 bits: real/precision.md
      - Skip the triangle: real/tiled.md
      - Leaks outside attention: real/outside.md
      - Real models: real/models.md
  - "Part 3: Masks in today's stack":
      - Positions and RoPE: stack/positions.md
      - Caches that forget: stack/rolling.md
      - "A mask as a rule: FlexAttention": stack/flex.md
      - "Packing without a mask: varlen": stack/varlen.md
      - Mamba and models without attention: stack/state.md
      - Trees and speculative decoding: stack/trees.md
      - Blocks that read ahead: stack/blocks.md
      - Streams of audio and time series: stack/streams.md
      - What is scored: stack/scored.md
      - What the checks find: stack/findings.md
      - A gallery of masks: stack/gallery.md
  - Your own model and data:
      - Test your own model: tools/check.md
      - Your own sentence: tools/own-data.md
  - Reference:
      - Troubleshooting: reference/troubleshooting.md
      - Common questions: reference/questions.md
      - Mask conventions by library: reference/conventions.md
      - Cheat sheet: reference/cheat-sheet.md
      - Glossary: reference/glossary.md
      - API: reference/api.md
  - About this site:
      - Add a lesson: about/authoring.md
      - The guard: about/guard.md
      - Python in your browser: about/browser.md
      - Your saved work: about/saved-work.md
      - Performance: about/performance.md
      - Licences: about/licences.md

# The theme's search, which course/search.py replaces.
exclude_docs: |
  /assets/javascripts/lunr/
  /assets/javascripts/workers/

theme:
  name: material
  custom_dir: docs/templates/theme
  font: false
  favicon: assets/logo.svg
  logo: assets/logo.svg
  features:
    - content.code.copy
    - content.tabs.link
    - navigation.footer
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light}

extra:
  generator: false
extra_css:
  - assets/course.css
  - assets/gallery.css
  - assets/reference.css
  - assets/tables.css
  - assets/browser/progress.css
extra_javascript:
  - {path: assets/browser/progress.js, type: module}

plugins:
  - readleft:
      cache: !ENV [READLEFT_CACHE, .cache/readleft]
      run_frameworks: !ENV [READLEFT_RUN_FRAMEWORKS, true]
  - readleft-course
  - mkdocstrings:
      custom_templates: docs/templates
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_bases: false
            show_source: false
            separate_signature: true
            members_order: source
            docstring_section_style: list

markdown_extensions:
  - readleft  # fails a build in which the plugin does not run
  - abbr
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.details
  - pymdownx.tabbed: {alternate_style: true}
  - toc: {permalink: true, toc_depth: 3}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
