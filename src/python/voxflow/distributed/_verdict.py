"""Whether a registration in blocks can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._results import Verdict
from ._geometry import Tiling
from ._solving import BlockFigures

_GRADES = ("good", "doubtful", "failed")
# The least similarity, and that of a close match, as `register` judges a pair. Two subjects reach no set similarity.
_SIMILARITIES = {"subjects": (0.0, 0.3), "multimodal": (0.38, 0.45)}
_USUAL_SIMILARITIES = 0.6, 0.8
_ONE_SPECIMEN = 0.95
"""Blocks that match so well show one specimen, whatever the coarsest level suggested."""
_POOR_SHARE = 0.85
"""Of the similarity that the better blocks reach. The halo dilutes what goes wrong in a block."""
_RUINOUS_FOLDED_SHARE = 0.01
_MOST_MISMATCH = 0.5
_LISTED_BLOCKS = 20


def level_figures(ledger: NDArray[np.float32], tiling: Tiling, preset: str) -> dict[str, Any]:
    """Blocks count by their contrast, so that those with nothing but noise have no say."""
    column = dict(zip(BlockFigures._fields, np.asarray(ledger, np.float64).T, strict=True))
    similarity, contrast = column["similarity"], column["contrast"]
    weights = contrast**2 * column["overlap"]

    def mean(values: NDArray[np.float64]) -> float:
        return float(values @ weights / weights.sum()) if weights.any() else 0.0

    is_telling = (contrast >= 0.25 * mean(contrast)) & (weights > 0) & (column["overlap"] >= 0.3)
    usual = np.quantile(similarity[is_telling], 0.75) if is_telling.any() else 0
    close = _USUAL_SIMILARITIES if usual > _ONE_SPECIMEN else _SIMILARITIES.get(preset, _USUAL_SIMILARITIES)
    limit = min(_POOR_SHARE * usual, close[1])
    poor = np.flatnonzero(is_telling & (similarity < limit))
    worst = [tiling.box(number) for number in poor[np.argsort(similarity[poor], kind="stable")][:_LISTED_BLOCKS]]
    return {
        "blocks": len(ledger),
        "solved_blocks": int(column["is_solved"].sum()),
        "similarity": mean(similarity),
        "mismatch_voxels": mean(column["mismatch"]),
        "folded_voxels": int(column["folded_voxels"].sum()),
        "shrunk_blocks": int(np.count_nonzero(column["warnings"])),
        "poor_blocks": len(poor),
        "poorest": [{"start": box.start, "stop": box.stop} for box in worst],
    }


def _findings(level: Mapping[str, Any]) -> list[tuple[int, str]]:
    """Of a level in blocks."""
    least = _SIMILARITIES.get(level["options"]["preset"], _USUAL_SIMILARITIES)[0]
    found = []
    if level["solved_blocks"] == 0:
        return [(1, "No block had anything to compare, so the field has only the detail of a coarser level.")]
    if level["similarity"] < least:
        text = "The volumes match on a coarse scale, but not in detail. They may be very noisy, or the start wrong."
        found.append((1, text))
    if level["poor_blocks"]:
        text = f"{level['poor_blocks']} block(s) match far worse than the rest; the report lists them as 'poorest'."
        found.append((1, text))
    if level["mismatch_voxels"] > _MOST_MISMATCH:
        found.append((1, f"Neighbouring blocks disagreed by {level['mismatch_voxels']:.1f} voxels on average."))
    if level["shrunk_blocks"]:
        found.append((1, f"{level['shrunk_blocks']} block(s) folded so badly that their field was scaled down."))
    return found


def judge(coarse: Verdict, finest: Mapping[str, Any]) -> Verdict:
    """From the verdict on the coarsest level, and the figures of the finest."""
    found = [(_GRADES.index(coarse["grade"]), reason) for reason in coarse["reasons"] if coarse["grade"] != "good"]
    if "blocks" in finest:
        found = [(grade, f"On the coarsest level: {reason}") for grade, reason in found] + _findings(finest)
    if folds := finest["folded_voxels"]:
        is_ruinous = folds > _RUINOUS_FOLDED_SHARE * np.prod(finest["shape"], dtype=float)
        found.append((2 if is_ruinous else 1, f"The field folds in {folds} voxel(s)."))
    if not found:
        return coarse
    found.sort(key=lambda finding: -finding[0])
    return {"grade": "failed" if found[0][0] == 2 else "doubtful", "reasons": [reason for _, reason in found]}
