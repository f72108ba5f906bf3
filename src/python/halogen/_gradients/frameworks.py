"""A run as a function that PyTorch and JAX can differentiate."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError
from .._running.results import Previous, Traces, View
from .._running.simulator import Simulator

Arrays = list[Any]
Backward = Callable[[Arrays], Arrays]


@dataclass
class Call:
    """One run. Its arrays are NumPy's; or on a GPU, the library's going in and Views coming out."""

    sim: Simulator
    run: Callable[[Simulator], Any]
    names: list[str]
    memory: float | None
    to_host: Callable[[Any], Any] = np.asarray
    is_tuple: bool = False

    def stays_on_gpu(self, field: str | Previous | Traces, tensor: Any) -> bool:
        sim = self.sim
        if isinstance(field, Traces) or field in sim._compiled.traced.model._declared():
            return False
        return sim._has_all_on_gpu() and sim._takes_from_gpu(field, tensor)

    def forward(self, tensors: Sequence[Any]) -> tuple[Arrays, Backward]:
        sim, traced = self.sim, self.sim._compiled.traced
        on_gpu = {k for k, v in zip(self.names, tensors) if self.stays_on_gpu(k, v)}
        given = {k: v if k in on_gpu else self.to_host(v) for k, v in zip(self.names, tensors)}
        sim.reset()
        sim.set(**{name: given[name] for name in given if name in traced.model._declared()})
        # `initial` may read the media, and no longer does once a cell has been written.
        fields = [name for name in given if name not in traced.model._declared()]
        for name in sorted(fields, key=lambda k: k in traced.model.Cell._types):
            sim.write(name, given[name])
        tape, returned = sim.tape(self.memory), self.run(sim)
        tape.end()
        self.is_tuple = isinstance(returned, (tuple, list))
        results = list(returned) if self.is_tuple else [returned]
        if not all(isinstance(each, (str, Previous, Traces)) for each in results):
            raise InputError("run must return Traces or the name of a field, or a tuple of those")
        if len(set(results)) < len(results):
            raise InputError("run must not return one result twice")
        keys = [each._kept() if isinstance(each, Traces) else each for each in results]

        def backward(tensors: Arrays) -> Arrays:
            weights = {
                key: tensor if self.stays_on_gpu(key, tensor) else self.to_host(tensor)
                for key, tensor in zip(keys, tensors)
            }
            found = tape._gradient(weights, self.names, False, on_gpu)
            return [fitted(found[name], given[name], name in on_gpu) for name in self.names]

        def read(field: str | Previous) -> Any:
            return (
                sim._dense(field)
                if on_gpu and sim._find(field)[1].form is None
                else sim.read(field)
            )

        return [key.values() if isinstance(key, Traces) else read(key) for key in keys], backward


def differentiable(
    sim: Simulator,
    run: Callable[..., Any],
    inputs: Sequence[str] | str,
    memory: float | None = None,
) -> Callable[..., Any]:
    """A function of a tensor for each of the `inputs`, which are media, parameters or cell fields.

    It resets the simulator, gives it those values, and calls `run(sim, **keywords)`. That takes the
    steps, and returns Traces or the name of a field, or a tuple of those. Their values are the result.
    """
    names = [inputs] if isinstance(inputs, str) else list(inputs)

    def function(*tensors: Any, **keywords: Any) -> Any:
        if len(tensors) != len(names):
            raise InputError(f"the function takes a tensor for each of {', '.join(names)}")
        call = Call(sim, lambda own: run(own, **keywords), names, memory)
        libraries = {type(tensor).__module__.partition(".")[0] for tensor in tensors}
        if "torch" in libraries:
            results = through_torch(call, tensors)
        elif libraries & {"jax", "jaxlib"}:
            results = through_jax(call, tensors)
        else:
            results = call.forward(tensors)[0]
        return tuple(results) if call.is_tuple else results[0]

    return function


def fitted(derivative: Any, value: Any, is_whole: bool) -> Any:
    """To a value that may have been broadcast, or be of another type."""
    if is_whole:
        return derivative
    found = np.asarray(derivative if np.iscomplexobj(value) else np.real(derivative))
    found = found.sum(tuple(range(found.ndim - value.ndim)))
    axes = tuple(axis for axis, length in enumerate(value.shape) if length == 1)
    return np.asarray(found.sum(axes, keepdims=True), value.dtype)


def through_torch(call: Call, tensors: Sequence[Any]) -> Arrays:
    torch = importlib.import_module("torch")
    given = [torch.as_tensor(tensor) for tensor in tensors]
    device = next((each.device for each in given if each.device.type != "cpu"), given[0].device)
    call.to_host = lambda tensor: tensor.cpu().numpy()

    def tensor_of(array: Any, where: Any) -> Any:
        return (
            torch.from_dlpack(array)
            if isinstance(array, View)
            else torch.tensor(array, device=where)
        )

    class Run(torch.autograd.Function):  # type: ignore[name-defined,misc]
        @staticmethod
        def forward(context: Any, *inputs: Any) -> Any:
            results, context.go_back = call.forward(
                [each.detach().resolve_conj().contiguous() for each in inputs]
            )
            return tuple(tensor_of(each, device) for each in results)

        @staticmethod
        @torch.autograd.function.once_differentiable  # type: ignore[misc]
        def backward(context: Any, *weights: Any) -> Any:
            found = context.go_back([each.detach().resolve_conj().contiguous() for each in weights])
            return tuple(tensor_of(each, tensor.device) for each, tensor in zip(found, given))

    return list(Run.apply(*given))


def through_jax(call: Call, tensors: Sequence[Any]) -> Arrays:
    jax = importlib.import_module("jax")

    def arrays_of(found: Arrays) -> Arrays:
        return [
            (jax.numpy.from_dlpack if isinstance(v, View) else jax.numpy.asarray)(v) for v in found
        ]

    def conjugates(arrays: Arrays) -> Arrays:
        """JAX has those of the complex derivatives that Halogen and PyTorch have."""
        return [each.conj() if each.dtype.kind == "c" else each for each in arrays]

    def there(*inputs: Any) -> tuple[Arrays, Any]:
        if any(isinstance(each, jax.core.Tracer) for each in inputs):
            raise InputError("a run cannot be inside jax.jit or jax.vmap: apply those around it")
        results, backward = call.forward(jax.block_until_ready(inputs))
        return arrays_of(results), jax.tree_util.Partial(backward)

    def back(backward: Backward, weights: Arrays) -> Any:
        found = arrays_of(backward(jax.block_until_ready(conjugates(weights))))
        return tuple(conjugates(found))

    run = jax.custom_vjp(lambda *inputs: there(*inputs)[0])
    run.defvjp(there, back)
    return list(run(*map(jax.numpy.asarray, tensors)))
