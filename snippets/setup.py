# --8<-- [start:table]
import pandas as pd

table = pd.read_csv("greenhouse_token_vectors.csv")
print(table)
# --8<-- [end:table]

# --8<-- [start:arrays]
tokens = table["token"].tolist()
vectors = table.drop(columns="token").to_numpy()  # (T, d_k)
print(vectors.shape)
# --8<-- [end:arrays]
