"""runtimes.py: serves common.Peer. Reads one request from each line and writes one answer, so that peers stay loaded.

    {"do": "describe", "model", "input"}                     writes a seeded input and tells the model's kind
    {"do": "run", "model", "input", "runtime", "output"}     OpenVINO overwrites the arrays that "output" holds
    {"do": "time", "model", "input", "runtime", "threads"}
"""
import ctypes as c
import functools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import picture

Arrays = dict[str, np.ndarray]
Prepared = tuple[Callable[[], object], Callable[[Arrays], Arrays]]  # runs once; returns the outputs
WINDOW_SECONDS = 0.3


def describe_onnx(model: str) -> tuple[dict[str, Any], dict[str, Any]]:
    import onnx

    graph = onnx.load(model, load_external_data=False).graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = {v.name: ([d.dim_value or (-1 if i else 1) for i, d in enumerate(v.type.tensor_type.shape.dim)],
                       onnx.helper.tensor_dtype_to_np_dtype(v.type.tensor_type.elem_type))
              for v in graph.input if v.name not in weights}
    quantized = any(word in node.op_type for node in graph.node for word in ("Quant", "QLinear", "Integer"))
    filled = {node.output[0] for node in graph.node if node.op_type == "ConstantOfShape"}
    placeholder = any(node.op_type == "Conv" and node.input[1] in filled for node in graph.node)
    return inputs, {"kind": "quantized" if quantized else "float", "placeholder": placeholder}


def describe_tflite(model: str) -> tuple[dict[str, Any], dict[str, Any]]:
    from tensorflow.lite.python import schema_py_generated as fb

    flat = fb.ModelT.InitFromPackedBuf(Path(model).read_bytes(), 0)
    graph, names = flat.subgraphs[0], {v: k for k, v in vars(fb.BuiltinOperator).items()}
    types, tensors = {v: k.lower() for k, v in vars(fb.TensorType).items()}, graph.tensors
    kinds = [names[max(code.builtinCode, code.deprecatedBuiltinCode)] for code in flat.operatorCodes]
    producer = {output: op for op in graph.operators for output in op.outputs}

    def one_code(index: int) -> float:
        """The size in this tensor of one code of a softmax or logistic that it is a copy of, or 0."""
        if (op := producer.get(index)) is None:
            return 0
        kind = kinds[op.opcodeIndex]
        if kind in ("SOFTMAX", "LOGISTIC"):
            return 1
        if kind in ("RESHAPE", "SQUEEZE", "TRANSPOSE", "CONCATENATION", "QUANTIZE", "DEQUANTIZE"):
            step = float(tensors[op.inputs[0]].quantization.scale[0]) if kind == "DEQUANTIZE" else 1
            return step * max(map(one_code, op.inputs))
        return 0

    # Of each layer with weights: whether they are floats, and whether its output is.
    floats = {(types[tensors[op.inputs[1]].type] == "float32", types[tensors[op.outputs[0]].type] == "float32")
              for op in graph.operators if kinds[op.opcodeIndex].endswith(("CONV_2D", "CONV", "CONNECTED"))}
    kind = "float" if floats <= {(True, True)} else "integer" if floats == {(False, False)} else "dynamic"
    outputs = {tensors[i].name.decode(): i for i in graph.outputs}
    slack = {name: one_code(i) for name, i in outputs.items() if kind == "integer"}
    softmax = [name for name, i in outputs.items() if i in producer and kinds[producer[i].opcodeIndex] == "SOFTMAX"]
    inputs = {tensors[i].name.decode(): (tensors[i].shape.tolist(), types[tensors[i].type]) for i in graph.inputs}
    return inputs, {"kind": kind, "slack": slack, "softmax": softmax}


def multiplies_codes(model: str) -> bool:
    import onnx

    nodes = onnx.load(model, load_external_data=False).graph.node
    return any(node.op_type in ("QLinearConv", "QLinearMatMul", "QGemm", "MatMulInteger") for node in nodes)


def onnxruntime(model: str, feed: Arrays, threads: int, optimize: bool = True) -> Prepared:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    if not optimize:
        # Without VNNI, products of codes saturate. The remedy is one of the optimizations, so such a model keeps them.
        options.add_session_config_entry("session.x64quantprecision", "1")
        if not multiplies_codes(model):
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    outputs = dict(zip((output.name for output in session.get_outputs()), session.run(None, feed)))
    binding = session.io_binding()
    for bind, arrays in ((binding.bind_ortvalue_input, feed), (binding.bind_ortvalue_output, outputs)):
        for name, value in arrays.items():
            bind(name, ort.OrtValue.ortvalue_from_numpy(value))
    return lambda: (session.run_with_iobinding(binding), feed), lambda _: outputs


def tflite(model: str, feed: Arrays, threads: int, resolver: str = "AUTO") -> Prepared:
    import tensorflow as tf

    interpreter = tf.lite.Interpreter(model, num_threads=threads,
                                      experimental_op_resolver_type=tf.lite.experimental.OpResolverType[resolver])
    interpreter.allocate_tensors()
    for detail in interpreter.get_input_details():
        interpreter.set_tensor(detail["index"], feed[detail["name"]])
    return interpreter.invoke, lambda _: {d["name"]: interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()}


class PartialShape(c.Structure):
    _fields_ = [("min_rank", c.c_int64), ("max_rank", c.c_int64), ("min_and_max_sizes", c.c_void_p)]


def openvino(model: str, feed: Arrays, threads: int) -> Prepared:
    """Through the C interface, which needs neither OpenVINO's Python package nor its converter."""
    library = c.CDLL(str(next(Path(sys.prefix, "lib").glob("libopenvino_c.so*"))))
    library.ov_get_last_err_msg.restype = c.c_char_p

    def call(name: str, *arguments: Any, more: tuple[str, ...] = ()) -> c.c_void_p:
        """Calls a function whose result goes to the pointer after the arguments; the others ignore that pointer."""
        result = c.c_void_p()
        if library["ov_" + name](*(a.encode() if isinstance(a, str) else a for a in (*arguments, c.byref(result), *more))):
            raise RuntimeError(library.ov_get_last_err_msg().decode())
        return result

    def view(name: str, like: np.ndarray) -> np.ndarray:
        tensor = call("infer_request_get_tensor", request, name)
        size, address = call("tensor_get_byte_size", tensor).value, call("tensor_data", tensor).value
        assert size and address, f"{name} is empty"
        memory = (c.c_char * size).from_address(address)
        return np.frombuffer(memory, like.dtype).reshape(like.shape)

    core = call("core_create")
    graph = call("core_read_model", core, model, None)
    for name, value in feed.items():
        sizes = np.repeat(np.array(value.shape, np.int64), 2)
        call("model_reshape_input_by_name", graph, name, PartialShape(value.ndim, value.ndim, sizes.ctypes.data))
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": str(threads)}
    compiled = call("core_compile_model", core, graph, "CPU", c.c_size_t(2 * len(settings)), more=sum(settings.items(), ()))
    for key, value in settings.items():
        assert c.string_at(call("compiled_model_get_property", compiled, key)).decode() == value, f"{key} is not {value}"
    request = call("compiled_model_create_infer_request", compiled)
    for name, value in feed.items():
        view(name, value)[...] = value
    call("infer_request_infer", request)
    return functools.partial(library.ov_infer_request_infer, request), lambda like: {k: view(k, v) for k, v in like.items()}


RUNTIMES: dict[str, Callable[[str, Arrays, int], Prepared]] = {
    "onnxruntime": onnxruntime,
    "onnxruntime-plain": functools.partial(onnxruntime, optimize=False),
    "openvino": openvino,
    "xnnpack": tflite,
    "tflite-builtin": functools.partial(tflite, resolver="BUILTIN_WITHOUT_DEFAULT_DELEGATES"),
    "tflite-reference": functools.partial(tflite, resolver="BUILTIN_REF"),
}


@functools.lru_cache(maxsize=1)
def prepare(runtime: str, model: str, input: str, threads: int) -> Prepared:
    return RUNTIMES[runtime](model, dict(np.load(input)), threads)


def median_ns(run: Callable[[], object]) -> float:
    for _ in range(2):
        run()
    times: list[int] = []
    deadline = time.perf_counter() + WINDOW_SECONDS
    while time.perf_counter() < deadline or len(times) < 5:
        start = time.perf_counter_ns()
        run()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times)


def answer(do: str, model: str, input: str, runtime: str = "", threads: int = 1, output: str = "", seed: int = 0) -> dict[str, Any]:
    if do == "describe":
        inputs, description = (describe_onnx if model.endswith(".onnx") else describe_tflite)(model)
        np.savez(input, **{name: picture(shape, seed + i, dtype) for i, (name, (shape, dtype)) in enumerate(inputs.items())})
        return description
    run, outputs = prepare(runtime, model, input, threads)
    if do == "time":
        return {"ns": median_ns(run)}
    run()
    np.savez(output, **outputs(dict(np.load(output)) if runtime == "openvino" else {}))
    return {}


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the peers print must not mix with the answers
    for line in sys.stdin:
        try:
            result = answer(**json.loads(line))
        except Exception as error:  # noqa: BLE001 - each runtime has its own, and any is a refusal
            result = {"error": " ".join(f"{type(error).__name__}: {error}".split())}
        print(json.dumps(result), file=answers, flush=True)


if __name__ == "__main__":
    main()
