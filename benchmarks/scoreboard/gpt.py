"""A small GPT, with one switch for each planted bug."""

import torch
from torch import nn
from torch.nn import functional as F

from benchmarks.scoreboard.cases import VOCABULARY, WIDTH, offsets

HEADS, LONGEST, TAPS = 2, 512, 3


class Experts(nn.Module):
    def __init__(self, bug):
        super().__init__()
        self.bug, self.gate = bug, nn.Linear(WIDTH, 4)
        self.experts = nn.ModuleList(feed_forward() for _ in range(4))

    def forward(self, x):
        tokens = x.flatten(0, 1)
        weights, chosen = self.gate(tokens).softmax(-1).topk(2)
        out = torch.zeros_like(tokens)
        for index, expert in enumerate(self.experts):
            rows, ranks = torch.where(chosen == index)
            if self.bug == "experts have a capacity":
                best = weights[rows, ranks].argsort(descending=True)
                best = best[: len(tokens) // 3]
                rows, ranks = rows[best], ranks[best]
            out[rows] += expert(tokens[rows]) * weights[rows, ranks, None]
        return out.view_as(x)


def feed_forward():
    return nn.Sequential(
        nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
    )


class Block(nn.Module):
    def __init__(self, experts, conv, bug):
        super().__init__()
        self.bug = bug
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.qkv, self.out = (
            nn.Linear(WIDTH, 3 * WIDTH),
            nn.Linear(WIDTH, WIDTH),
        )
        self.mlp = Experts(bug) if experts else feed_forward()
        self.taps = nn.Parameter(torch.randn(TAPS, WIDTH) / 2) if conv else None

    def convolve(self, x, real, documents, tail):
        length = x.shape[1]
        if real is not None and self.bug != "convolution reads pads":
            x = x.masked_fill(~real[..., None], 0)
        if tail is None or self.bug == "convolution forgets its state":
            tail = x.new_zeros(len(x), TAPS - 1, WIDTH)
        history, out = torch.cat([tail, x], 1), x
        if self.bug == "convolution is centred":
            history = F.pad(x, (0, 0, 1, 1))
        for index, tap in enumerate(self.taps):
            term = history[:, index : index + length] * tap
            if (
                documents is not None
                and self.bug != "convolution joins documents"
            ):
                term = (
                    term * (offsets(documents) >= TAPS - 1 - index)[..., None]
                )
            out = out + term
        return out, history[:, 1 - TAPS :]

    def forward(self, x, allowed, rotate, real, documents, cache):
        keys, values, tail = cache or (None, None, None)
        h = self.norms[0](x)
        if self.bug == "norm over the batch":
            h = h - h.mean(0, keepdim=True) / 8
        if self.taps is not None:
            h, tail = self.convolve(h, real, documents, tail)
        q, k, v = (
            self.qkv(h).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        q, k = rotate(q), rotate(k)
        stored = k if keys is None else torch.cat([keys, k], 2)
        v = v if values is None else torch.cat([values, v], 2)
        if self.bug == "scale follows the length":
            q = q * (1 + v.shape[2] / 32)
        context = F.scaled_dot_product_attention(q, stored, v, allowed[:, None])
        x = x + self.out(context.transpose(1, 2).flatten(2))
        return x + self.mlp(self.norms[1](x)), (stored, v, tail)


class GPT(nn.Module):
    def __init__(
        self, rotary=True, window=None, experts=False, conv=False, bug=""
    ):
        super().__init__()
        self.rotary, self.window, self.bug = rotary, window, bug
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.places = nn.Embedding(LONGEST, WIDTH)
        self.blocks = nn.ModuleList(Block(experts, conv, bug) for _ in range(2))
        self.head = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY)
        )
        speeds = torch.logspace(0, -2, WIDTH // HEADS // 2, dtype=torch.float64)
        angles = torch.arange(LONGEST)[:, None] * speeds.repeat(2)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def positions(self, length, past, real, documents):
        if real is not None and self.bug != "positions count pads":
            return (real.cumsum(1) - 1).clamp(min=0)
        if documents is not None and self.bug != "positions run on":
            return offsets(documents)
        if self.bug == "positions restart":
            past = 0
        if self.bug == "positions skip one" and past:
            past += 1
        return torch.arange(past, past + length)[None]

    def allowed(self, length, past, real, documents):
        bug = self.bug
        start = 0 if bug == "mask in the wrong corner" else past
        query = torch.arange(start, start + length)[None, :, None]
        key = torch.arange(past + length)
        allowed = key <= query + (bug == "one ahead")
        if bug == "no mask" or (past and bug == "no mask on a chunk"):
            allowed = torch.ones_like(allowed)
        if self.window and not (past and bug == "cache ignores the window"):
            allowed &= query - key < self.window + (bug == "window too wide")
        if real is not None and bug != "attention reads pads":
            real = real[:1] if bug == "first row's pads for all" else real
            allowed = allowed & (real[:, None] | (key == query))
        if documents is not None and bug != "attention joins documents":
            allowed = allowed & (documents[:, None] == documents[..., None])
        return allowed

    def step(self, x, cache, real=None, documents=None):
        past = cache[0][0].shape[2] if cache else 0
        layout = x.shape[1], past, real, documents
        positions, allowed = self.positions(*layout), self.allowed(*layout)

        def rotate(heads):
            if not self.rotary:
                return heads
            first, second = heads.chunk(2, -1)
            cos, sin = (
                self.cos[positions][:, None],
                self.sin[positions][:, None],
            )
            return heads * cos + torch.cat([-second, first], -1) * sin

        x = x if x.is_floating_point() else self.embed(x)
        x = x if self.rotary else x + self.places(positions)
        states = []
        for block, state in zip(self.blocks, cache or (None, None)):
            x, state = block(x, allowed, rotate, real, documents, state)
            states.append(state)
        return self.head(x), states

    def forward(self, x, real=None, documents=None):
        return self.step(x, None, real, documents)[0]
