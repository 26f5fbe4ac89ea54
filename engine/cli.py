"""The command line. Heavy imports wait until they are needed, so that --help is quick."""

import os
from typing import Annotated

import typer

from .model.defaults import CPU_MODEL, GPU_MODEL, has_cuda

# A traceback's local variables could hold a prompt.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def serve(
    host: Annotated[
        str | None, typer.Option(envvar="PREFIXLAB_HOST", help="Address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(envvar="PREFIXLAB_PORT", min=1, max=65535, help="Port.", show_default="first free from 7860"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            envvar="PREFIXLAB_MODEL",
            help="Hub id or folder of a full-attention chat model.",
            show_default="SmolLM2-360M-Instruct, or the 1.7B on CUDA",
        ),
    ] = None,
    store_mb: Annotated[
        int | None,
        typer.Option(
            envvar="PREFIXLAB_STORE_MB",
            min=1,
            help="Memory for cached K and V, in MB.",
            show_default="2048, or half of a GPU's free memory",
        ),
    ] = None,
) -> None:
    """Prefix Lab: watch a real KV cache get written, read and broken."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["GRADIO_SSR_MODE"] = "false"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

    from .backend import Backend
    from .visitors import Visitors
    from .web.server import launch

    gpu = has_cuda()
    visitors = Visitors(Backend(model or (GPU_MODEL if gpu else CPU_MODEL), store_mb, long_sample=gpu))
    try:
        page, address = launch(visitors, host, port)
    except OSError:
        typer.echo("Cannot listen on that address and port. Choose others with --host and --port.", err=True)
        raise typer.Exit(1) from None
    typer.echo(f"Prefix Lab is at {address}")
    visitors.scheduler.start(visitors.backend.load)
    page.block_thread()


def main() -> None:
    app()
