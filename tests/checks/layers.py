"""PyTorch modules of (batch, T, WIDTH) vectors whose causality is known."""

import pytest

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional

T, WIDTH = 7, 16
TRIANGLE = torch.ones(T, T, dtype=torch.bool).tril()
DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.float16]


def example(dtype=torch.float32):
    return torch.randn(2, T, WIDTH).to(dtype)


def opened(*cells):
    allowed = TRIANGLE.clone()
    for cell in cells:
        allowed[cell] = True
    return allowed


class Code(nn.Module):
    """A module whose forward is `fn(x, *parts)`."""

    def __init__(self, fn, *parts):
        super().__init__()
        self.fn, self.parts = fn, nn.ModuleList(parts)

    def forward(self, x):
        return self.fn(x, *self.parts)


class Attention(nn.Module):
    def __init__(self, allowed=TRIANGLE, fill=-torch.inf):
        super().__init__()
        self.qkv, self.drop = nn.Linear(WIDTH, 3 * WIDTH), nn.Dropout(0.0)
        self.allowed, self.fill = allowed, fill

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        scores = (q / 8**0.5 @ k.mT).masked_fill(~self.allowed, self.fill)
        return (self.drop(scores.softmax(-1)) @ v).transpose(1, 2).flatten(2)


def block(layer):
    parts = nn.LayerNorm(WIDTH), layer, nn.Linear(WIDTH, WIDTH)
    return Code(lambda x, norm, f, out: x + out(f(norm(x))), *parts)


def channels_first(*layers):
    return Code(lambda x, f: f(x.mT).mT, nn.Sequential(*layers))


def fft_conv():
    kernel = torch.randn(T, WIDTH)

    def conv(x):
        a, b = (torch.fft.rfft(y.float(), 2 * T, -2) for y in (x, kernel))
        return torch.fft.irfft(a * b, 2 * T, -2)[:, :T].to(x.dtype)

    return Code(conv)


def linear_attention(x):
    keys = F.elu(x) + 1
    memory = (keys[..., None] * x[..., None, :]).cumsum(1)
    total = (keys * keys.cumsum(1)).sum(-1, keepdim=True)
    return (keys[..., None] * memory).sum(-2) / (total + 1e-6)


def experts(x, gate, *layers, capacity=None):
    scores, out = gate(x).softmax(-1), torch.zeros_like(x)
    for index, layer in enumerate(layers):
        chosen = scores.argmax(-1) == index
        if capacity:
            score = scores[..., index]
            chosen = score >= score.topk(capacity).values[:, -1:]
        out[chosen] += layer(x[chosen]) * scores[chosen][:, index, None]
    return out


def mixture(**options):
    layers = [nn.Linear(WIDTH, WIDTH) for _ in range(3)]
    return Code(lambda *a: experts(*a, **options), nn.Linear(WIDTH, 3), *layers)


def encoder(mask, **options):
    layer = nn.TransformerEncoderLayer(WIDTH, 2, 32, 0.0, batch_first=True)
    return Code(lambda x, f: f(x, mask, **options), layer)


def recurrent(**options):
    gru = nn.GRU(WIDTH, WIDTH // 2, batch_first=True, **options)
    return Code(lambda x, f: f(x)[0], gru)


def sdpa(x, **options):
    return F.scaled_dot_product_attention(x, x, x, **options)


def total_minus_suffix(x):
    return x.sum(1, keepdim=True) - (x.flip(1).cumsum(1).flip(1) - x)


def renormalised(x):
    weights = (x @ x.mT / WIDTH).softmax(-1).tril()
    return weights / weights.sum(-1, keepdim=True) @ x


def quantised(x, **axis):
    step = x.abs().amax(**axis) / 127 + 1e-7
    return (x / step).round() * step


def language_model(layer):
    """Small weights keep the layer's part of the logits near their rounding."""
    embed, head = nn.Embedding(30, WIDTH), nn.Linear(WIDTH, 30)
    inner = block(layer)
    nn.init.normal_(inner.parts[2].weight, std=0.02)
    return nn.Sequential(embed, inner, block(Attention()), head)


HONEST = {
    "attention": Attention,
    "kernel": lambda: Code(lambda x: sdpa(x, is_causal=True)),
    "layer norm before a fill": lambda: block(Attention(fill=-1e4)),
    "encoder layer": lambda: encoder(~TRIANGLE).eval(),
    "GRU": recurrent,
    "linear attention": lambda: Code(linear_attention),
    "token choice": lambda: nn.Sequential(block(mixture()), block(Attention())),
    "deep FFT": lambda: nn.Sequential(*(block(fft_conv()) for _ in range(4))),
    "left-padded convolution": lambda: channels_first(
        nn.ZeroPad1d((2, 0)), nn.Conv1d(WIDTH, 4, 3), nn.ReLU(inplace=True)
    ),
    "scaled down and up": lambda: Code(
        lambda x: (x / x.abs().max()).cumsum(1) * x.abs().max()
    ),
    "mean added and removed": lambda: Code(
        lambda x: x + x.mean(1, keepdim=True) - x.mean(1, keepdim=True)
    ),
    "total minus suffix": lambda: Code(lambda x: total_minus_suffix(x).tanh()),
    "renormalised": lambda: block(Code(renormalised)),
    "quantised by token": lambda: block(
        Code(lambda x: quantised(x, dim=-1, keepdim=True))
    ),
    "lowest fill": lambda: Code(
        lambda x: (
            (x @ x.roll(1, -1).mT / 4)
            .masked_fill(~TRIANGLE, torch.finfo(x.dtype).min)
            .softmax(-1)
            @ x
        )
    ),
    "batch norm in eval": lambda: channels_first(nn.BatchNorm1d(WIDTH)).eval(),
}
LEAKY = {
    "one cell": lambda: block(Attention(opened((2, 5)))),
    "fill": lambda: Attention(fill=-1e4),
    "fill in a stack": lambda: nn.Sequential(
        Attention(fill=-1e4), nn.LayerNorm(WIDTH), block(Attention())
    ),
    "fill beside an FFT": lambda: Code(
        lambda x, f, g: f(x) + g(x), fft_conv(), Attention(fill=-1e4)
    ),
    "quantised together": lambda: block(Code(quantised)),
    "switched by an outlier": lambda: Code(
        lambda x: torch.where((x.abs() > 6).any(1, True), x, x.round())
    ),
    "0/1 mask": lambda: Code(lambda x: sdpa(x, attn_mask=TRIANGLE.to(x))),
    "hint with no mask": lambda: encoder(None, is_causal=True).eval(),
    "bidirectional": lambda: recurrent(bidirectional=True),
    "expert choice": lambda: block(mixture(capacity=3)),
    "centred": lambda: channels_first(nn.Conv1d(WIDTH, 4, 3, padding=1)),
    "max pool": lambda: channels_first(nn.MaxPool1d(3, 1, 1)),
    "group norm": lambda: channels_first(nn.GroupNorm(2, WIDTH)),
    "batch norm": lambda: channels_first(nn.BatchNorm1d(WIDTH)),
    "squeeze and excite": lambda: Code(
        lambda x, f: x * f(x.mean(1, keepdim=True)).sigmoid(),
        nn.Linear(WIDTH, WIDTH),
    ),
    "sorted": lambda: Code(lambda x: x.sort(1).values),
    "chunk means": lambda: Code(
        lambda x: (
            F.avg_pool1d(x.mT, 2, ceil_mode=True)[..., torch.arange(T) // 2].mT
        )
    ),
    "view for transpose": lambda: Code(lambda x: x.mT.reshape(x.shape)),
}
