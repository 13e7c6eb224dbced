"""Makes a run's network and optimizer, on its devices."""

from typing import TYPE_CHECKING, Any

from textgen.backend import keras, tf
from textgen.errors import OptionError, notify
from textgen.training.base_model import extended
from textgen.training.devices import Devices
from textgen.training.network.model import MyModel
from textgen.training.network.optimizer import MuonAdamW
from textgen.training.planning.plan import Plan

if TYPE_CHECKING:
    from textgen.training.job import Job


def assemble(job: "Job", plan: Plan, devices: Devices, validation_rows: int) -> MyModel:
    shape, model_class = plan.shape, job.request.model_class or MyModel
    if not (isinstance(model_class, type) and issubclass(model_class, MyModel)):
        raise OptionError(f"model_class must be a subclass of MyModel, not {model_class!r}.")
    precision = devices.precision(shape.units)
    with devices.strategy.scope():
        net = model_class(
            shape.vocabulary_size,
            shape.embedding_dim,
            shape.units,
            layers=shape.layers,
            dropout=plan.dropout,
            recurrent_dropout=plan.recurrent_dropout,
            embedding_dropout=plan.embedding_dropout,
            seed=plan.seed,
            dtype=precision,
        )
        net._mode = job.corpus.mode
        # Keras's default reduction would count padding as characters.
        loss = keras.losses.SparseCategoricalCrossentropy(
            from_logits=True, reduction="mean_with_sample_weight"
        )
        # In half precision, this wraps the optimizer in one that scales the loss.
        net.compile(_optimizer(job.request.optimizer, plan, net), loss)
        net.optimizer.build(net.trainable_weights)
        net._carry_states(plan.batch_size // devices.replicas, validation_rows // devices.replicas)

    if type(net).call is not MyModel.call or len(net.weights) > len(shape.arrays):
        notify(
            f"{model_class.__name__} changes the network, but a saved model writes and scores "
            "with MyModel's own layers and `call`."
        )
    if job.base:
        manifest, weights = job.base
        weights = extended(weights, manifest.vocabulary, job.corpus.vocabulary, plan.seed)
        net._assign_saved_weights(weights)
    return net


def _optimizer(given: Any, plan: Plan, net: MyModel) -> keras.optimizers.Optimizer:
    if given is None:
        tables = net.embedding.embeddings.path, net.dense.kernel.path
        return MuonAdamW(plan.learning_rate, plan.decay_share, *tables)
    try:
        optimizer = keras.optimizers.get(given)
    except (ValueError, TypeError):
        raise OptionError(
            f"optimizer must be a Keras optimizer or its name, not {given!r}."
        ) from None
    if not (optimizer.built or tf.distribute.has_strategy()):
        return optimizer
    # A copy has fresh variables, on the run's devices.
    schedule = type(optimizer._learning_rate)
    return type(optimizer).from_config(optimizer.get_config(), {schedule.__name__: schedule})
