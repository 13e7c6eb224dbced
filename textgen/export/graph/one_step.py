"""OneStep: the TensorFlow tutorial's generator, for any batch, and fit to be saved."""

from collections.abc import Callable
from contextlib import ExitStack

from textgen.backend import Tensor, tf
from textgen.checkpoint.manifest import Manifest
from textgen.errors import OptionError
from textgen.export.graph.network import GraphNetwork
from textgen.export.graph.writer import GraphWriter
from textgen.generation.settings import DEFAULT_TEMPERATURE, Settings
from textgen.training.network.model import MyModel
from textgen.vocabulary import Vocabulary


class OneStep(GraphWriter):
    """Writes one character a call, with a `MyModel`'s own variables.

    `generate_one_step(inputs, states=None)` reads a tensor of strings, of any lengths, and returns
    each row's next character and the states. Pass both back in for the one after. Where an item
    has ended, the character is "" from then on. A row whose state is all zeros starts afresh.

    `tf.saved_model.save` saves it, and it then loads with TensorFlow alone.
    """

    def __init__(
        self,
        net: MyModel,
        vocabulary: Vocabulary,
        temperature: float = DEFAULT_TEMPERATURE,
        *,
        top_k: int = 0,
        top_p: float = 1.0,
        min_p: float = 0.0,
        label: str | None = None,
    ) -> None:
        shape = net._shape
        if len(vocabulary) != shape.vocabulary_size:
            raise OptionError(
                f"The network has {shape.vocabulary_size:,} ids, and the vocabulary "
                f"{len(vocabulary):,}. Make the network with MyModel(len(vocabulary), ...)."
            )
        drawing = {"temperature": temperature, "top_k": top_k, "top_p": top_p, "min_p": min_p}
        settings = Settings.from_keywords({**drawing, "label": label})
        manifest = Manifest(net._mode or "prose", vocabulary, shape)
        variables = {name: weight.value for name, weight in net._saved_weights().items()}
        network = GraphNetwork(shape, variables) if net._has_standard_call() else _ByCall(net)
        super().__init__(network, manifest, settings, knows_start=bool(net._mode or label))


class _ByCall(GraphNetwork):
    """For a subclass with a `call` of its own."""

    def __init__(self, net: MyModel) -> None:
        super().__init__(net._shape, {str(n): w.value for n, w in enumerate(net.weights)})
        # Out of TensorFlow's sight, which would save the optimizer too.
        self._net: Callable[[], MyModel] = lambda: net

    def step(self, ids: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        net = self._net()
        with ExitStack() as afterwards:
            for gru in net.grus:
                afterwards.callback(setattr, gru, "use_cudnn", gru.use_cudnn)
                gru.use_cudnn = False
            logits, states = net(ids[:, None], states=states, return_state=True)
        return logits[:, 0], tf.ensure_shape(tf.cast(states, tf.float32), [None, self.state_size])
