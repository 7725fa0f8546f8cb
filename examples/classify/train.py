"""Writes model.onnx, a tiny network that tells circles, squares and triangles apart, and triangle.png to try it on.

It needs numpy, onnx, pillow and torch, draws its own training pictures, and takes under a minute.
"""

import random
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import nn

HERE = Path(__file__).parent
CLASSES = ["circle", "square", "triangle"]
SIDE = 32


def draw(shape: str, side: int) -> Image.Image:
    """Draws a light shape on a dark ground, or the reverse, at any place and of any size."""
    dark = tuple(random.randint(0, 110) for _ in range(3))
    light = tuple(random.randint(145, 255) for _ in range(3))
    ground, ink = random.sample([dark, light], 2)
    picture = Image.new("RGB", (side, side), ground)
    radius = random.uniform(0.22, 0.42) * side
    x, y = (random.uniform(radius, side - radius) for _ in range(2))
    pen = ImageDraw.Draw(picture)
    if shape == "circle":
        pen.circle((x, y), radius, fill=ink)
    else:
        corners = 4 if shape == "square" else 3
        pen.regular_polygon((x, y, radius), corners, rotation=random.uniform(-20, 20), fill=ink)
    return picture


def examples(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns pictures with pixels from 0 to 1, and their classes."""
    labels = [random.randrange(len(CLASSES)) for _ in range(count)]
    pictures = [draw(CLASSES[label], 2 * SIDE).resize((SIDE, SIDE), Image.Resampling.BILINEAR) for label in labels]
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255, torch.tensor(labels)


random.seed(0)
torch.manual_seed(0)
layers: list[nn.Module] = []
for channels, filters in [(3, 8), (8, 12), (12, 16)]:
    layers += [nn.Conv2d(channels, filters, 3, padding=1), nn.BatchNorm2d(filters), nn.ReLU(), nn.MaxPool2d(2)]
net = nn.Sequential(*layers, nn.MaxPool2d(4), nn.Flatten(), nn.Linear(16, len(CLASSES)))

STEPS = 800
optimizer = torch.optim.Adam(net.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
for _ in range(STEPS):
    x, labels = examples(32)
    optimizer.zero_grad()
    nn.functional.cross_entropy(net(x), labels).backward()
    optimizer.step()
    schedule.step()

net.append(nn.Softmax(dim=1)).eval()
x, labels = examples(1000)
print(f"{(net(x).argmax(1) == labels).sum()} of 1000 new pictures are classified rightly")
torch.onnx.export(net, (x[:1],), HERE / "model.onnx", input_names=["image"], output_names=["scores"], dynamo=False)
draw("triangle", 4 * SIDE).save(HERE / "triangle.png")
