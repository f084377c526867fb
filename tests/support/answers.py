"""Answers to the exercises, as the body of the function that each asks for.

`RIGHT` has correct ones unlike the published solution. `WRONG` has plausible
mistakes, each with the words by which its feedback must name it. `STARTER`
stands for the code that the reader is given, and each exercise lists it.
"""

STARTER = None
TRI = "np.tri(len(x), dtype=bool)"
SCORES = "x @ x.T / x.shape[1] ** 0.5"
QK = "s = q @ k.T / q.shape[1] ** 0.5; m = np.tri(len(q), dtype=bool)\n"
TORCH = "m = torch.tril(torch.ones(len(scores), len(scores))).bool()\n"
REAL = "m = np.tri(len(real), dtype=bool)\n"
BACK = (
    "i = np.arange(len(documents)); back = i[:, None] - i\n"
    "same = documents[:, None] == documents\n"
)
FRAMES = "f, s = np.indices((frames, frames * stride))\n"
HELD = "back = new[:, None] - held; used = held >= 0\n"
DRAFT = "t = tree(parents); text = np.ones((len(t), cached), bool)\n"
PROBE = (
    "def moved(i, stop):\n"
    "    x = vectors.copy(); x[i] += 1\n"
    "    return not np.allclose(model(x)[:stop], model(vectors)[:stop])\n"
    "T = len(vectors)\n"
)
PREVIOUS = "x = x + np.vstack([0 * x[:1], x[:-1]])\n"
ROLLED = "x = x + np.roll(x, 1, axis=0)\n"
ATTEND = "x = x + causal_self_attention(x)[0]\n"
SCALE = "return x / np.sqrt((x * x).mean(axis=1))[:, None]"

CHANCE = "p = lambda rows, ids: -np.log(rows[np.arange(len(ids)), ids])\n"
ROWS = "rows = np.arange(len(real))\n"
OPEN = "np.where(allowed, scores, -np.inf)"
SHRINK = "s = np.exp(peaks - peaks.max())\n"
KEYS = "t = np.tri(real.shape[1], dtype=bool); k = real[:, None, None]\n"

RIGHT = {
    "prefix_rule": [
        "return kv_idx <= np.maximum(q_idx, sizes[b] - 1)",
        "return ~((kv_idx > q_idx) & (kv_idx >= sizes[b]))",
    ],
    "varlen_mask": [
        "n = np.diff(cu_seqlens)\nreturn packed(np.repeat(range(len(n)), n))",
        "i = np.arange(cu_seqlens[-1])\n"
        "return packed(np.searchsorted(cu_seqlens, i, side='right'))",
    ],
    "documents_of": [
        "return np.cumsum(positions == positions[0]) - 1",
        "return [0, *np.cumsum(positions[1:] != positions[:-1] + 1)]",
    ],
    "row_softmax": [
        "return np.exp(scores - np.logaddexp.reduce(scores, 1)[:, None])",
        "return [softmax(row) for row in scores]",
        "return tuple(map(softmax, scores))",
        "scores -= scores.max(1)[:, None]\nnp.exp(scores, out=scores)\n"
        "scores /= scores.sum(1)[:, None]\nreturn scores",
    ],
    "context_of": [
        "w = softmax(vectors.dot(query) / np.sqrt(vectors.shape[1]))\n"
        "return sum(a * b for a, b in zip(w, vectors))",
        "e = np.exp(query @ vectors.T * query.size**-0.5)\n"
        "return np.average(vectors, axis=0, weights=e)",
        "return softmax(vectors @ query / d_k**0.5) @ vectors",
        "scores = [key @ query / d_k**0.5 for key in vectors]\n"
        "return softmax(np.array(scores)) @ vectors",
    ],
    "future_shares": [
        "return [row[i + 1 :].sum() for i, row in enumerate(weights)]",
        "return 1 - weights.cumsum(axis=1).diagonal()",
    ],
    "triangle": [
        "return np.arange(length) <= np.arange(length)[:, None]",
        "return [[k <= q for k in range(length)] for q in range(length)]",
    ],
    "masked_weights": [
        "s = scores.copy(); s[~allowed] = -np.inf\nreturn softmax(s)",
        "return softmax(scores + np.where(allowed, 0, -np.inf))",
        "scores[~allowed] = -np.inf\nreturn softmax(scores)",
        "return softmax(np.where(allowed, scores, np.finfo(float).min))",
    ],
    "leaks": [
        PROBE + "return any(moved(i, i) for i in range(1, T))",
        "cuts = [vectors * (np.arange(len(vectors)) < i)[:, None]\n"
        "        for i in range(len(vectors))]\n"
        "return np.any([(model(x) != model(vectors))[:i].any()\n"
        "               for i, x in enumerate(cuts)])",
        "return any((model(vectors[:i]) != model(vectors)[:i]).any()\n"
        "           for i in range(len(vectors)))",
        "for i in reversed(range(len(vectors))):\n"
        "    vectors[i] = np.nan\n"
        "    if np.isnan(model(vectors)[:i]).any(): return True\n"
        "return False",
    ],
    "shifted": [
        "return zip(*zip(text, text[1:]))",
        "return np.array(text)[:-1], np.array(text)[1:]",
        "return text, text[1:] + ['<end>']",
    ],
    "causal_weights": [
        TORCH + "return scores.masked_fill(m == 0, -torch.inf).softmax(1)",
        "s = scores.clone()\n"
        "s[torch.ones(s.shape).triu(1).bool()] = float('-inf')\n"
        "return torch.nn.functional.softmax(s, dim=-1)",
    ],
    "decoder_mask": [
        "return np.tril(np.tile(real, (len(real), 1)))",
        REAL + "m[:, ~real] = False\nreturn m",
        REAL + "return m & np.outer(real, real) | np.diag(~real)",
    ],
    "repaired": [
        "return causal_self_attention(x)[0]",
        f"w = np.exp({SCORES}) * {TRI}\nreturn w / w.sum(1)[:, None] @ x",
    ],
    "causal_attention": [
        QK + "s[~m] = -np.inf\nreturn softmax(s) @ v",
        QK + "return [softmax(r[:i]) @ v[:i] for i, r in enumerate(s, 1)]",
    ],
    "heads_of": [
        "return np.stack(np.split(x, heads, axis=1))",
        "return x.T.reshape(heads, -1, len(x)).transpose(0, 2, 1)",
        "return [x[:, h::heads] for h in range(heads)]",
    ],
    "packed_positions": [
        "return np.arange(len(documents)) - documents.searchsorted(documents)",
        "return [sum(documents[:i] == d) for i, d in enumerate(documents)]",
    ],
    "rolling_mask": [
        "return [[max(q - window, -1) < k <= q for k in held] for q in new]",
        "full = sliding_window(new.max() + 1, window)\n"
        "return full[new][:, held] & (held != -1)",
    ],
    "draft_mask": [
        "return ~np.pad(~tree(parents), [(0, 0), (cached, 0)])",
        "text = [*range(-1, cached - 1)]\n"
        "return tree(text + [p + cached for p in parents])[cached:]",
    ],
    "chat_targets": [
        "ids[roles != 'bot'] = -100\nreturn ids[1:]",
        "return [i if r == 'bot' else -100 for i, r in zip(ids, roles)][1:]",
    ],
    "cache_mask": [
        "return np.tri(keys, dtype=bool)[-queries:]",
        "return np.arange(keys) <= np.arange(keys - queries, keys)[:, None]",
    ],
    "packed_convolution": [
        "return np.tril(np.triu(documents[:, None] == documents, -2)) @ x",
        "parts = [x[documents == d] for d in np.unique(documents)]\n"
        "return np.hstack([np.convolve(p, [1, 1, 1])[:-2] for p in parts])",
    ],
    "image_mask": [
        "new = (images == 0) | (np.diff(images, prepend=-1) != 0)\n"
        "return block_causal(new.cumsum())",
        "same = images[:, None] == images\n"
        "return causal(len(images)) | same & (images != 0)",
    ],
    "frame_mask": [
        "last = np.arange(stride - 1, frames * stride, stride) + ahead\n"
        "return np.arange(frames * stride) <= last[:, None]",
        "return np.tri(frames * stride, k=ahead)[stride - 1 :: stride] > 0",
    ],
    "packed_window": [
        "return packed(documents) & sliding_window(len(documents), window)",
        BACK + "return np.triu(np.tril(same), k=1 - window)",
    ],
    "text_loss": [
        "return -sum(np.log(p[t]) for p, t in zip(probs, text[1:]))"
        " / (len(text) - 1)",
        "return float(np.mean(np.log(1 / probs[:-1, text[1:]].diagonal())))",
    ],
    "last_outputs": [
        "return [x[r][-1] for x, r in zip(outputs, real)]",
        ROWS + "return outputs[rows, real.cumsum(axis=1).argmax(axis=1)]",
    ],
    "half_weights": [
        f"return np.nan_to_num(softmax({OPEN}))",
        "lowest = np.finfo(np.float16).min\n"
        "return softmax(np.where(allowed, scores, lowest)) * allowed",
        "return softmax(scores.astype(float) - 1e9 * ~allowed) * allowed",
    ],
    "merge_blocks": [
        "return softmax(peaks + np.log(totals)) @ (mixes / totals)",
        "peak, total, mix = -np.inf, 0, 0\n"
        "for p, t, m in zip(peaks, totals, mixes):\n"
        "    a, b = np.exp(np.array([peak, p]) - max(peak, p))\n"
        "    peak, total = max(peak, p), a * total + b * t\n"
        "    mix = a * mix + b * m\n"
        "return mix / total",
    ],
    "additive_mask": [
        KEYS + "return ~(t & k) * -1e9",
        KEYS + "return np.where(t, 0, -np.inf) + np.where(k, 0, -np.inf)",
        KEYS + "return np.where(t & k | np.eye(len(t), dtype=bool), 0, -1e30)",
        KEYS + "return np.where(k.mT, np.where(t & k, 0, -np.inf), 1)",
    ],
    "tiny_model": [
        PREVIOUS + ATTEND + SCALE,
        "r = np.roll(x, 1, axis=0); r[0] = 0; x = x + r\n"
        + ATTEND
        + "return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5)",
    ],
}

WRONG = {
    "prefix_rule": {
        STARTER: "no prefix",
        "return (kv_idx <= q_idx) | (kv_idx < sizes[0])": "row 0's prefix",
        "return (kv_idx <= q_idx) | (kv_idx < sizes[h])": "by the head",
        "return (kv_idx <= q_idx) | (kv_idx <= sizes[b])": "one too long",
        "return (kv_idx <= q_idx) & (kv_idx < sizes[b])": "use |",
        "return (kv_idx <= q_idx) | (q_idx < sizes[b])": "not queries",
        "return (kv_idx < q_idx) | (kv_idx < sizes[b])": "itself",
        "return (kv_idx > q_idx) & (kv_idx >= sizes[b])": "inverted",
        "return kv_idx < sizes[b]": "row 0, query 2 and key 2",
        "return np.where(kv_idx <= q_idx, 0, -np.inf)": "True or False",
    },
    "varlen_mask": {
        STARTER: "the ones before it",
        "m = packed(np.digitize(range(cu_seqlens[-1]), cu_seqlens))\n"
        "return m | m.T": "its own future",
        "i = np.arange(cu_seqlens[-1])\n"
        "return packed(np.searchsorted(cu_seqlens[1:], i))": "one late",
        "d = np.repeat(range(len(cu_seqlens)), cu_seqlens)\n"
        "return packed(d[: cu_seqlens[-1]])": "not lengths",
    },
    "documents_of": {
        STARTER: "one document",
        "return np.cumsum(positions == 0)": "from 0, not from 1",
        "return np.cumsum(positions == 0) - 1": "start above 0",
        "return np.r_[0, np.diff(positions) != 1]": "now count them",
        "return np.r_[0, np.cumsum(np.diff(positions) < 0)]": "of one token",
        "return np.cumsum(np.diff(positions) != 1)": "shape (6,), not (7,)",
    },
    "row_softmax": {
        STARTER: "whole grid sums to 1",
        "return scores": "untouched",
        "return softmax(scores.T).T": "columns sum to 1",
        "e = np.exp(scores)\nreturn e / e.sum(1)": "keepdims",
        "e = np.exp(scores.T - scores.max(1)).T\n"
        "return e / e.sum(1)": "sum needs keepdims too",
        "return softmax(scores - scores.max(1))": "max needs keepdims",
        "e = np.exp(scores - scores.max(1))\nreturn e / e.sum(1)": "both need",
        "e = np.exp(scores)\nreturn e / e.sum(1)[:, None]": "give nan",
        "e = np.exp(scores - scores.max())\nreturn (e.T / e.sum(1)).T": "own",
    },
    "context_of": {
        STARTER: "untouched",
        "return softmax(vectors @ query) @ vectors": "not divided",
        "return vectors @ query / 2 @ vectors": "passing through softmax",
        "return softmax(vectors @ query / 2)": "shape (6,), not (4,)",
        "return softmax(vectors @ query / 2) @ vectors": "only a head size",
    },
    "future_shares": {
        STARTER: "whole row",
        "return np.triu(weights).sum(1)": "diagonal",
        "return np.triu(weights, 1).sum(1) * 100": "percentage",
        "return np.tril(weights, -1).sum(1)": "past",
        "return np.triu(weights, 1).sum(0)": "columns",
    },
    "triangle": {
        STARTER: "nothing is blocked",
        "return length": "shape (), not (6, 6)",
        "return np.tri(length, dtype=bool).T": (
            "row 0 reads 6 keys: your triangle is upside down"
        ),
        "return np.tri(length, k=-1, dtype=bool)": "diagonal is closed",
        "return np.tri(length, k=1, dtype=bool)": "the next one",
        "return ~np.tri(length, dtype=bool)": "inverted",
        "return np.tri(length)": "booleans",
        "return np.tri(6, dtype=bool)": "not (1, 1)",
        "return np.eye(length, dtype=bool)": "row 1 reads keys [1]",
    },
    "masked_weights": {
        STARTER: "no effect",
        "return softmax(scores * allowed)": "become 0",
        "return softmax(scores) * allowed": "after softmax",
        "return softmax(np.where(allowed, -np.inf, scores))": "open cells",
        "return softmax(np.where(allowed, scores, -1e9))": "extreme",
        "w = softmax(scores) * allowed\nreturn (w.T / w.sum(1)).T": "extreme",
        "return softmax(scores + allowed)": "adding booleans",
    },
    "leaks": {
        STARTER: "output 0 reads token 1",
        "return vectors": "True or False",
        "return True": "accuse",
        "return False": "no mask",
        PROBE + "return any(moved(i, i + 1) for i in range(T))": "accuse",
        PROBE + "return any(moved(i, i) for i in range(T - 1))": "token 5",
        PROBE + "return any(moved(i, 1) for i in range(1, T))": "output 1",
        PROBE + "return not any(moved(i, i) for i in range(T))": "swapped",
    },
    "shifted": {
        STARTER: "its own input",
        "return text": "two lists",
        "return text[1:], text[:-1]": "token before",
        "return text, text[1:]": "4 inputs have 3 targets",
        "return text[:-2], text[2:]": "two tokens ahead",
        "return text, text[1:] + text[:1]": "wraps round",
    },
    "causal_weights": {
        STARTER: "and softmax runs down",
        TORCH + "return scores.masked_fill(m, -torch.inf).softmax(-1)": "open",
        TORCH
        + "return scores.masked_fill(~m, -torch.inf).softmax(0)": "columns",
        TORCH + "return scores.masked_fill(~m, 0).softmax(-1)": "become 0",
        TORCH + "return scores.masked_fill(~m, -12).softmax(-1)": "a little",
        "return scores.softmax(-1)": "no effect",
        TORCH + "return (scores + ~m * -torch.inf).softmax(-1)": "0 times inf",
    },
    "decoder_mask": {
        STARTER: "nothing is blocked",
        REAL + "return m": "padding is not",
        REAL + "return m & real[:, None]": "not its rows",
        REAL + "return m & np.outer(real, real)": "not its rows",
        REAL + "return m | real": "need both",
    },
    "repaired": {
        STARTER: "output 0 is all zeros",
        f"return softmax({SCORES}) * {TRI} @ x": "do not sum to 1",
        f"return softmax(np.where({TRI}.T, -np.inf, {SCORES})) @ x": "itself",
        f"return softmax({SCORES}) @ x": "nothing is masked",
        "return causal_self_attention(x)": "one array",
    },
    "causal_attention": {
        STARTER: "unmixed",
        QK + "return softmax(s) @ v": "no mask",
        QK + "return softmax(s) * m @ v": "after softmax",
        QK + "return softmax(np.where(m.T, s, -np.inf)) @ v": "upside down",
        QK + "return softmax(np.where(m, s.T, -np.inf)) @ v": "swapped",
        QK + "return softmax(np.where(m, s, -np.inf)) @ k": "mix the keys",
        QK + "return softmax(np.where(m.T, -np.inf, s)) @ v": "is closed",
        QK + "return softmax(np.where(m, -np.inf, s)) @ v": "open cells",
    },
    "heads_of": {
        STARTER: "row 1 of head 0",
        "return x.reshape(len(x), heads, -1)": "(3, 2, 2), not (2, 3, 2)",
        "return x.T.reshape(heads, len(x), -1)": "numbers of token 1",
        "return [x[:, :2]] * heads": "exactly one head",
        "x[0] = x[0, ::-1]\nreturn np.split(x, heads, 1)": "other features",
    },
    "packed_positions": {
        STARTER: "run on",
        "return packed(documents).sum(1)": "from 1",
        "return np.arange(len(documents)) % sum(documents == 0)": "as long as",
        "i = np.arange(len(documents))\n"
        "return i - (documents > 0) * sum(documents == 0)": "only the second",
        "return documents": "untouched",
    },
    "rolling_mask": {
        STARTER: "slots' numbers",
        HELD + "return (back >= 0) & (back < window)": "unused slot",
        HELD + "return used & (back >= 0)": "no window",
        HELD + "return used & (back >= 0) & (back <= window)": "too large",
        HELD + "return used & (back >= 0) & (back < window - 1)": "too small",
        HELD + "return used & (back < window)": "after it",
        HELD + "return used & (back > 0) & (back < window)": "itself",
        HELD
        + "return (held > 0) & (back >= 0) & (back < window)": "0 is closed",
        "back = new[:, None] - np.arange(len(held))\n"
        "return (back >= 0) & (back < window)": "window is right, but",
    },
    "draft_mask": {
        STARTER: "one draft read another",
        "return tree(parents)": "shape (4, 4), not (4, 6)",
        DRAFT + "return np.hstack([~text, t])": "cached text is closed",
        DRAFT + "return np.hstack([t, text])": "belong before",
        DRAFT + "return np.hstack([text, t.T])": "descendants",
        DRAFT + "return np.hstack([text, np.tril(t, -1)])": "itself",
        DRAFT + "return np.hstack([text * 1.0, t])": "booleans",
        DRAFT + "i = range(len(t))\n"
        "t = [[k in (q, parents[q]) for k in i] for q in i]\n"
        "return np.hstack([text, t])": "but not the ancestors",
    },
    "chat_targets": {
        STARTER: "every prediction",
        "return np.where(roles == 'bot', ids, -100)": "shape (6,), not (5,)",
        "return np.where(roles == 'bot', ids, -100)[:-1]": "not shifted",
        "return np.where(roles != 'pad', ids, -100)[1:]": "user's tokens",
        "return np.where(roles != 'user', ids, -100)[1:]": "padding is scored",
        "return np.where(roles[:-1] == 'bot', ids[1:], -100)": "one token late",
        "bot = roles == 'bot'\n"
        "return np.where(bot[:-1] & bot[1:], ids[1:], -100)": "first token",
        "ignored = (roles == 'user') | (ids == ids[-1])\n"
        "return np.where(ignored, -100, ids)[1:]": "end token",
        "return (ids * (roles == 'bot'))[1:]": "with -100",
    },
    "cache_mask": {
        STARTER: "top left",
        "return queries": "shape (), not (2, 6)",
        "return np.ones((queries, keys), bool)": "after them",
        "return np.tri(queries, keys, keys - queries - 1, bool)": "one short",
        "return np.tri(queries, keys, queries - keys, bool)": "should read",
    },
    "packed_convolution": {
        STARTER: "crosses into",
        "y = np.convolve(x, [1, 1, 1])[:-2]\n"
        "return np.where(np.diff(documents, prepend=-1), x, y)": "second token",
        BACK + "return np.tril(same) @ x": "whole document",
        BACK + "return np.tril(same & (back < 2)) @ x": "only one",
        BACK + "return np.triu(same & (back > -3)) @ x": "later numbers",
        "return sum(np.roll(x, b) * (np.roll(documents, b) == documents)\n"
        "           for b in range(3))": "wrap round",
    },
    "image_mask": {
        STARTER: "rest of its image",
        "return causal(len(images)) | (np.outer(images, images) > 0)": (
            "a later image"
        ),
        "return causal(len(images)) | (images[:, None] == images)": "words",
        "return block_causal((images * np.r_[0, images[:-1]] == 0).cumsum())": (
            "that touch"
        ),
        "return images[:, None] >= images": "first block",
        "return np.tril(images[:, None] == images) & (images > 0)": "with |",
    },
    "frame_mask": {
        STARTER: "stride is ignored",
        FRAMES + "return s // stride <= f": "no look-ahead",
        FRAMES + "return s <= (f + 1) * stride + ahead": "too many",
        FRAMES + "return s < (f + 1) * stride - 1 + ahead": "too few",
        FRAMES + "return s // stride <= f + ahead": "counts samples",
        FRAMES + "return s <= f * stride + ahead": "not its first",
    },
    "packed_window": {
        STARTER: "no window, and documents",
        BACK + "return (back >= 0) & (back <= window) & same": "too large",
        BACK + "return (back >= 0) & (back < window)": "the one before",
        BACK + "return (back < window) & same": "hides the future",
        "return packed(documents)": "no window",
    },
    "text_loss": {
        STARTER: "its own target",
        CHANCE + "return p(probs[1:], text[1:]).mean()": "the same end",
        CHANCE + "return p(probs, text[:-1]).mean()": "are not shifted",
        CHANCE + "return p(probs, text[2:]).mean()": "shifted twice",
        CHANCE + "return p(probs[1:], text[:-1]).mean()": "the wrong way",
        CHANCE + "return p(probs, np.roll(text, -1)).mean()": "wraps round",
        CHANCE + "return p(probs, text[1:]).sum()": "the sum",
        CHANCE + "return p(probs, text[1:]).sum() / len(text)": "divide by T",
        CHANCE + "return -p(probs, text[1:]).mean()": "minus sign",
    },
    "last_outputs": {
        STARTER: "the final slot is a padding token",
        ROWS + "return outputs[rows, real.sum(1) - 1]": "only when the padding",
        ROWS + "return outputs[rows, real.argmax(1)]": "the first real token",
        "return outputs[:, real.sum(1) - 1]": "(2, 2, 3), not (2, 3)",
    },
    "half_weights": {
        STARTER: "sink below the mask value",
        "return softmax(scores - 1e4 * ~allowed)": "sink below",
        f"return softmax({OPEN})": "softmax turns it into NaN",
        "return softmax(np.where(allowed, scores, -65504))": "all zeros",
        "return softmax(scores + np.float16(-1e9) * ~allowed)": "infinite",
        "return softmax(scores + allowed)": "even on ordinary scores",
        "return softmax(scores) * allowed": "after softmax",
        f"e = np.exp({OPEN})\nreturn e / e.sum(1)[:, None]": "maximum",
        "return allowed / allowed.sum(1)[:, None]": "not the softmax",
    },
    "merge_blocks": {
        STARTER: "different scales",
        "return np.mean(mixes / totals)": "an equal say",
        SHRINK + "return (mixes / s).sum() / (totals / s).sum()": "yours grows",
        SHRINK + "return s @ mixes / totals.sum()": "totals must shrink",
        SHRINK + "return mixes.sum() / (s @ totals)": "mixes must shrink",
        SHRINK + "return s @ mixes": "never divided",
        "s = np.exp(peaks)\nreturn s @ mixes / (s @ totals)": "highest peak",
    },
    "additive_mask": {
        STARTER: "ones and zeros blocks nothing",
        KEYS + "return t & k": "ones and zeros blocks nothing",
        KEYS + "return ~(t & k) * -np.inf": "zero times infinity",
        KEYS + "return ~(t & k) * -1e4": "holds -10000",
        KEYS + "return (t & k) * -1e9": "inverted",
        KEYS + "return ~k * np.ones_like(t) * -1e9": "replaces the triangle",
        KEYS + "return ~(t & k.mT) * -1e9": "columns are open",
        KEYS + "return ~(t & k)[:, 0] * -1e9": "not (2, 1, 3, 3)",
    },
    "tiny_model": {
        STARTER: "pairs leak",
        ROLLED + ATTEND + SCALE: "round to the front",
        PREVIOUS + ATTEND + "return x / x.std(axis=0)": "15 of 15",
        ATTEND + SCALE: "no longer does",
        "return x * 0": "no verdict",
    },
}
