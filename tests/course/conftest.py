import os

# The tests import Keras to see whether it is there, and by default it would
# ask for TensorFlow.
os.environ.setdefault("KERAS_BACKEND", "jax")
