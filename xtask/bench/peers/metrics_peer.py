"""scikit-image's SSIM and NVIDIA's FLIP on two pictures. It prints their CPU time as a line of JSON."""

import json
import sys
import time
import timeit

import flip_evaluator
import numpy as np
from PIL import Image
from skimage.metrics import structural_similarity

REPEATS = 5


def main(paths: list[str]) -> None:
    pair = [np.asarray(Image.open(path).convert("RGB"), np.float32) / 255 for path in paths]
    # The window of Wang et al., which aalab uses.
    window = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    metrics = [
        lambda: structural_similarity(*pair, channel_axis=2, data_range=1, **window),
        lambda: flip_evaluator.evaluate(*pair, "LDR", applyMagma=False),
    ]
    times = [
        timeit.repeat(metric, timer=time.process_time, repeat=REPEATS, number=1)
        for metric in metrics
    ]
    print(json.dumps({"score_s": sum(map(min, times))}))


if __name__ == "__main__":
    main(sys.argv[1:])
