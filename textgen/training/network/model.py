"""The network: an embedding, a GRU, and a dense layer that scores the next character."""

from typing import Any, Self

from textgen.backend import Tensor, keras, tf
from textgen.checkpoint.manifest import Mode
from textgen.checkpoint.reading import find_model, read_model
from textgen.filenames import PathLike
from textgen.kernels.paths import KernelPath
from textgen.training.batches import Window
from textgen.training.network.forward import forward_by_call, fused_forward, keras_forward
from textgen.training.network.fused import training_path
from textgen.training.network.shortlist import Shortlist, shortlist
from textgen.training.network.tuning import TunedModel
from textgen.weights import Shape, Weights


@keras.saving.register_keras_serializable("textgen")
class MyModel(TunedModel):
    """Gives logits for each next id. `compile` and `fit` it as any Keras model.

    `dropout` drops each GRU's outputs, the same ones through a row's whole window.
    `recurrent_dropout` drops rows of the recurrent kernel, and `embedding_dropout` entries of the
    embedding, both in `train_step` only.
    `seed` fixes the first weights and the dropout.
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_dim: int,
        rnn_units: int,
        layers: int = 1,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        embedding_dropout: float = 0.0,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._seed = seed
        self._shape = Shape(vocab_size, embedding_dim, rnn_units, layers)
        self._mode: Mode | None = None  # known only where textgen trained the weights
        seeds = (None if seed is None else (seed * 64 + n) % (2**31 - 1) for n in range(64))
        policy = self.dtype_policy

        def normal(variance: float) -> keras.Initializer:
            return keras.initializers.RandomNormal(stddev=variance**0.5, seed=next(seeds))

        self.embedding = keras.layers.Embedding(
            vocab_size, embedding_dim, normal(0.2), dtype=policy
        )
        self.grus = [
            keras.layers.GRU(
                rnn_units,
                return_sequences=True,
                return_state=True,
                reset_after=True,
                kernel_initializer=normal(1 / inputs),
                recurrent_initializer=normal(0.36 / rnn_units),
                seed=0,  # unused; left random, it would make equal runs save unequal files
                dtype=policy,
            )
            for inputs in [embedding_dim] + [rnn_units] * (layers - 1)
        ]
        self.dropout = keras.layers.Dropout(dropout, (None, 1, None), next(seeds), dtype=policy)
        self.recurrent_dropout = keras.layers.Dropout(recurrent_dropout, seed=next(seeds))
        self.embedding_dropout = keras.layers.Dropout(embedding_dropout, seed=next(seeds))
        self.dense = keras.layers.Dense(
            vocab_size, kernel_initializer=normal(1 / rnn_units), dtype="float32"
        )
        self.state_size = layers * rnn_units
        self.supports_jit = False  # XLA can compile neither cuDNN's GRU nor the C scan
        self._carried = _CarriedStates()
        # Makes every variable now, and lets `summary` show the shapes.
        MyModel.call(self, keras.Input((None,), dtype="int32"))
        self.built = True

    @classmethod
    def from_checkpoint(cls, folder: PathLike) -> Self:
        """The network of a model that `textgen.train` saved."""
        manifest, weights = read_model(find_model(folder))
        shape = manifest.shape
        net = cls(shape.vocabulary_size, shape.embedding_dim, shape.units, layers=shape.layers)
        net._assign_saved_weights(weights)
        net._mode = manifest.mode
        return net

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "dtype": self.dtype_policy.name,
            "vocab_size": self.dense.units,
            "embedding_dim": self.embedding.output_dim,
            "rnn_units": self.grus[0].units,
            "layers": len(self.grus),
            "dropout": self.dropout.rate,
            "recurrent_dropout": self.recurrent_dropout.rate,
            "embedding_dropout": self.embedding_dropout.rate,
            "seed": self._seed,
        }

    def call(
        self,
        inputs: Tensor,  # (batch, length): ids
        states: Tensor = None,  # (batch, layers * units); zeros if None
        return_state: bool = False,
        training: bool = False,
    ) -> Any:
        layers = len(self.grus)
        old_states = [None] * layers if states is None else keras.ops.split(states, layers, axis=1)
        new_states = []
        x = self.embedding(inputs)  # (batch, length, embedding_dim)
        for gru, state in zip(self.grus, old_states, strict=True):
            x, state = gru(x, initial_state=state, training=training)  # (batch, length, units)
            x = self.dropout(x, training=training)
            new_states.append(state)
        logits = self.dense(x)  # (batch, length, vocab_size)
        return (logits, keras.ops.concatenate(new_states, axis=1)) if return_state else logits

    def train_step(self, data: Any) -> dict[str, Tensor]:
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        scored, y = shortlist(self, y) if isinstance(x, Window) else (None, y)
        with tf.GradientTape() as tape:
            logits = self._forward(x, training=True, scored=scored)
            loss = self.compute_loss(x, y, logits, sample_weight, training=True)
            scaled_loss = self.optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled_loss, self.trainable_weights)
        gradient_norm = self._update(loss, gradients)
        return self._report(x, y, logits, sample_weight, loss, gradient_norm=gradient_norm)

    def test_step(self, data: Any) -> dict[str, Tensor]:
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        logits = self._forward(x, training=False)
        loss = self.compute_loss(x, y, logits, sample_weight, training=False)
        return self._report(x, y, logits, sample_weight, loss)

    def _forward(
        self, x: Tensor | Window, training: bool, scored: Shortlist | None = None
    ) -> Tensor:
        """Plain ids start from zero states. A `Window` goes on from the batch before."""
        if isinstance(x, Window):
            carried = self._carried.training if training else self._carried.validation
            logits, states = self._forward_from(carried.read_value(), x, training, scored)
            carried.assign(tf.cast(states, tf.float32))
            return logits
        if not self._has_standard_call():
            return self(x, training=training)
        ids = tf.cast(x, tf.int32)
        states = tf.zeros([tf.shape(ids)[0], self.state_size])
        return self._forward_from(states, Window(ids, tf.zeros_like(ids, tf.bool)), training)[0]

    def _forward_from(
        self, states: Tensor, window: Window, training: bool, scored: Shortlist | None = None
    ) -> tuple[Tensor, Tensor]:
        if not self._has_standard_call():
            return forward_by_call(self, window, states, training)
        if path := self._kernels():
            return fused_forward(self, path, window, states, training, scored)
        return keras_forward(self, window, states, training)

    def _kernels(self) -> KernelPath | None:
        is_usable = self._has_standard_call() and self.compute_dtype == "float32"
        return training_path() if is_usable else None

    def _has_standard_call(self) -> bool:
        """The faster passes stand in for `call`, so they must not hide a subclass's changes."""
        layers = [self.embedding, *self.grus, self.dense]
        return type(self).call is MyModel.call and not any(
            layer.activity_regularizer for layer in [self, *layers]
        )

    def _report(
        self,
        x: Tensor,
        y: Tensor,
        logits: Tensor,
        sample_weight: Tensor,
        loss: Tensor,
        **more: Tensor,
    ) -> dict[str, Tensor]:
        loss *= self.distribute_strategy.num_replicas_in_sync  # Keras has divided it by this
        share = tf.reduce_sum(sample_weight) if isinstance(x, Window) else tf.shape(logits)[0]
        tracker = next(metric for metric in self.metrics if metric.name == "loss")
        tracker.update_state(loss, sample_weight=share)
        logs = self.compute_metrics(x, y, logits, sample_weight)
        if isinstance(x, Window):
            logs = {**logs, "batch_loss": loss, **more}
        if isinstance(self.distribute_strategy, tf.distribute.MultiWorkerMirroredStrategy):
            return {name: value[None] for name, value in logs.items()}  # Keras averages axis 0
        return logs

    def _saved_weights(self) -> dict[str, keras.Variable]:
        """Those that a model folder holds, by name; not any that a subclass adds."""
        layers = [self.embedding, *self.grus, self.dense]
        weights = [weight for layer in layers for weight in layer.weights]
        return dict(zip(self._shape.arrays, weights, strict=True))

    def _assign_saved_weights(self, weights: Weights) -> None:
        variables = self._saved_weights()
        for name, array in weights.items():
            variables[name].assign(array)

    def _carry_states(self, training_rows: int, validation_rows: int) -> None:
        """Prepare for `Window`s with this many rows on each device."""
        self._carried.training = _state_variable(training_rows, self.state_size)
        self._carried.validation = _state_variable(validation_rows, self.state_size)


class _CarriedStates:
    """Hides the states from Keras, which would count and save them as weights."""

    training: tf.Variable
    validation: tf.Variable


def _state_variable(rows: int, size: int) -> tf.Variable:
    on_each_device = tf.VariableSynchronization.ON_READ
    return tf.Variable(tf.zeros([rows, size]), trainable=False, synchronization=on_each_device)
