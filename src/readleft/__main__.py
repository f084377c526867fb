from readleft.cli import main

raise SystemExit(main())
