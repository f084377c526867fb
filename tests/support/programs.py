"""Seeded random PyTorch programs, sound and unsound, as source text."""

import random
import re

SET_UP = """
torch.manual_seed(3)
F = torch.nn.functional
x, y, z = torch.randn(3, 3), torch.randn(2, 3, 3), torch.randn(3, 2)
row, one = torch.randn(3), torch.tensor(2.5)
m = torch.tril(torch.ones(3, 3, dtype=torch.bool))
i, j = torch.arange(3), torch.tensor([[2], [0], [-1]]).int()
d = torch.tensor(np.eye(3))
"""
NAMES = ["x", "y", "z", "row", "one", "m", "i", "j", "d"]

# A capital between angle brackets stands for one of that letter's choices.
CHOICES = {
    "T": """
        (<T> <O> <T>) ; (<T> <O> <N>) ; (<N> <O> <T>) ; (<T> @ <T>) ; (~<T>) ;
        (-<T>) ; abs(<T>) ; <T>[<I>] ; <T>[<I>, <I>] ; <T>.T ; <T>.mT ;
        <T>.<U>() ; torch.<U>(<T>) ; <T>.<R>(<D>) ; torch.<R>(<T>, dim=<D>) ;
        <T>.<R>(<D>, keepdim=<B>) ; <T>.<R>(keepdim=<B>) ; <T>.<R>(axis=<D>) ;
        F.softmax(<T>, dim=<D>) ; <T>.tril(diagonal=<D>) ; <T>.triu_(<D>) ;
        <T>.<P>(<T>) ; torch.<P>(<T>, <V>) ; torch.<P>(<V>, <T>) ;
        <T>.masked_fill(<M>, <V>) ; <T>.masked_fill_(<M>, <V>) ;
        torch.where(<M>, <V>, <V>) ; <T>.transpose(<D>, <D>) ; <T>.to(<Y>) ;
        <T>.<H>(<S>) ; <T>.<H>(<T>.shape) ; <T>.contiguous().view(<S>) ;
        torch.<C>(<S>) ; torch.<C>(<S>, dtype=<Y>) ; torch.<C>(<T>.shape) ;
        torch.<C>(<S>, device=<T>.device) ; torch.<C>_like(<T>, dtype=<Y>) ;
        torch.<C>_like(<T>) ; torch.full(<S>, <N>) ; torch.full_like(<T>, <N>) ;
        torch.full((2, 3), <N>, dtype=<Y>) ; torch.arange(<D>, <N>) ;
        torch.tensor(<L>) ; torch.tensor(<L>, dtype=<Y>) ; torch.tensor(<V>) ;
        torch.cat([<T>, <T>], dim=<D>) ; torch.stack((<T>, <T>)) ;
        <A>) ; <A>, is_causal=<B>) ; <A>, attn_mask=<M>) ; <A>, dropout_p=<N>) ;
        <A>, <M>, is_causal=True) ; <A>, scale=<N>) ; <T>.type(<Y>) ;
        <T>.max(<D>).values ; torch.max(<T>, dim=<D>, keepdim=<B>)[<D>] ;
        <T>.max(axis=<D>)[0] ; <T>.max(keepdim=<B>) ;
        torch.triu_indices(<D>, 3, <D>) ; torch.einsum(<K>, <T>, <T>)
    """,
    "A": """
        F.scaled_dot_product_attention(<T>, <T>, <T> ;
        F.scaled_dot_product_attention(y[:, 1:], y, <T> ;
        F.scaled_dot_product_attention(y[None], y[None], y[None]
    """,
    "B": "True ; True ; False ; 1",
    "C": "ones ; ones ; zeros ; randn ; eye ; arange ; empty_",
    "D": "0 ; 1 ; -1 ; -1 ; -2 ; 2 ; -4 ; None ; True ; 1.0",
    "H": "view ; reshape ; expand ; permute ; repeat",
    "I": """
        0 ; -1 ; 3 ; : ; 1: ; :2 ; ::2 ; ::-1 ; 3: ; None ; ... ; [0, 2] ; m ;
        i ; m[1] ; i[1] ; :i[2] ; True ; <T>
    """,
    "K": """
        'ij,kj->ik' ; 'bqd, bkd -> bqk' ; '...j,...j' ; 'ii,i' ; '...j,j->' ;
        'ij,jk->ii' ; 'i,->i' ; 'aB,Bc'
    """,
    "L": """
        [1, -20] ; [[0.5], [1e-5]] ; [True, 2] ; [] ; [[1], [2, 3]] ; [<N>, 1] ;
        (True, False) ; np.eye(2) ; [one, one]
    """,
    "M": "m ; ~m ; m[1] ; (<T> == 0) ; <T>",
    "N": """
        0 ; 1 ; 2 ; -12 ; 0.5 ; -1e9 ; -1e300 ; 2**40 ; True ; -torch.inf ;
        float('nan') ; np.sqrt(2) ; np.int64(3) ; torch.finfo(x.dtype).min
    """,
    "O": "+ ; + ; - ; - ; * ; * ; / ; ** ; & ; | ; ^ ; // ; == ; != ; < ; >=",
    "P": "matmul ; eq ; ne ; gt ; le ; logical_and ; bmm",
    "R": "sum ; amax ; any ; all ; softmax ; unsqueeze ; mean",
    "S": "3 ; 3, 3 ; (3, 3) ; [2, 3] ; 1, 3, 3 ; -1 ; 3, -1 ; -2, 3 ; 0 ; 1.5",
    "U": """
        abs ; exp ; log ; sqrt ; sum ; max ; any ; isnan ; logical_not ; tril ;
        triu ; clone ; contiguous ; bool ; int ; long ; float ; softmax ; t
    """,
    "V": "<N> ; <N> ; <T> ; one",
    "Y": """
        torch.bool ; torch.long ; torch.int32 ; torch.float ; torch.float64 ;
        bool ; int ; float ; None ; np.float32 ; x.dtype
    """,
    # A whole program, which leaves its value in `result`.
    "Z": """
        result = <T> ; result = <T> ; result = <T> ; result = <T> ;
        result = <T>\\nresult <X>= <V> ; result = <T>\\nresult[<I>] = <V> ;
        result = <T>\\nresult[<I>, <I>] = <V> ;
        result = <T>\\nresult[<I>] += <V> ; result = <Q>(<T>) ;
        result = format(<T>, '.2f') ;
        result = <T>.<G> ; result = torch.<E>(<T>, <T>) ; result = f"{<T>}"
    """,
    "E": "equal ; allclose",
    "G": """
        shape ; shape[1:] ; dtype ; ndim ; size() ; size(<D>) ; dim() ; item() ;
        tolist() ; numpy()
    """,
    "Q": "bool ; int ; float ; len ; list",
    "X": "+ ; - ; * ; / ; ** ; & ; |",
}


def programs(count, seed):
    rng = random.Random(seed)
    choices = {
        letter: [x.strip().replace("\\n", "\n") for x in text.split(";")]
        for letter, text in CHOICES.items()
    }

    def expand(letter, depth):
        if letter == "T" and depth > 1 and rng.random() < 0.4 * depth:
            return rng.choice(NAMES)
        text = rng.choice(choices[letter])
        deeper = depth + (letter in "TZ")
        return re.sub("<([A-Z])>", lambda x: expand(x[1], deeper), text)

    return [expand("Z", 0) for _ in range(count)]
