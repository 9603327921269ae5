"""`harec demo`."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from harec_edge.cli.stopping import on_stop_signal

DEMO_CLIP = Path(__file__).parents[1] / "data" / "demo.mp4"
_DEFAULT_OUT = Path("harec-demo.mp4")


@click.command()
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="VIDEO",
    help=f"Where to write the annotated video.  [default: {_DEFAULT_OUT}, if [view] is installed]",
)
def demo(out: Path | None) -> None:
    """Run the built-in model on a small bundled clip."""
    from harec_edge.cli.camera_loop import watch
    from harec_edge.cli.outputs import open_outputs
    from harec_edge.files import refuse_overwriting
    from harec_edge.recognizer import Recognizer
    from harec_edge.sources import open_source

    # The font, unlike Pillow, is there only if [view] is.
    can_draw = find_spec("noto_cjk_sans_jp_regular") is not None
    if out is None and can_draw and os.access(".", os.W_OK):
        out = _DEFAULT_OUT
    if out:
        refuse_overwriting(out, DEMO_CLIP)
    with open_source(DEMO_CLIP) as source:
        recognizer = Recognizer()
        on_stop_signal(source.stop)
        with open_outputs(source, recognizer, out=out) as outputs:
            totals = watch(source, recognizer, outputs)
    if not totals.frames:
        raise click.Abort
    frame_s = totals.predict_s / totals.frames
    click.echo(
        f"\n{totals.frames} frames, {totals.last_timestamp:.1f} s of video. "
        f"Recognition took {frame_s * 1e6:.0f} microseconds a frame: "
        f"{frame_s * source.fps:.2%} of one core at {source.fps:g} fps."
    )
    if out:
        click.echo(f"Wrote the annotated video to {out}.")
    elif not can_draw:
        click.echo('For an annotated video, run pip install ".[view]" in the harec-edge checkout.')
    click.echo("Next: harec run VIDEO, or harec run 0 for a USB camera.")
