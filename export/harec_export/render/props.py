"""Things that move and are not alive: doors, vehicles, curtains, plants, screens, and things that drop."""

import numpy as np

from harec_export.render import furniture, materials
from harec_export.render.skeleton import Floats, rotation
from harec_export.render.solids import (
    GLOW,
    PRINT,
    TONE,
    UP,
    Material,
    Solids,
    boxes,
    joined,
    limbs,
    moved,
    scaled,
)


def _gusts(times: Floats, count: int, rng: np.random.Generator) -> Floats:
    """[frames, count] of sway, about -1 to 1, in which neighbours move nearly together."""
    phase = times[:, None] * rng.uniform(1.5, 9) + np.cumsum(rng.normal(0, 0.5, count))
    return np.asarray(
        (np.sin(phase) + 0.5 * np.sin(2.3 * phase)) * np.sin(times[:, None] * rng.uniform(0.2, 1) + 1)
    )


def door(times: Floats, rng: np.random.Generator) -> Solids:
    swing = 50 * np.tanh((times - rng.uniform(0.5, 2.5)) * rng.uniform(0.8, 3))
    width = rng.uniform(0.4, 0.9)
    leaf = boxes((width / 2, 0, 0), (width, rng.choice([0.8, 1.7, 2.0, 2.0]), 0.04), materials.finish(rng))
    return moved(leaf, rotation(1, rng.uniform(0, 360) + swing))


def _vehicle(rng: np.random.Generator) -> Solids:
    length, width, sill = rng.uniform(3.6, 5), rng.uniform(1.6, 1.9), rng.uniform(0.55, 0.9)
    paint, glass = Material(rng.uniform(20, 245)), Material(rng.uniform(15, 90))
    cabin, roof = length * rng.uniform(0.4, 0.7), 0.2 + sill + rng.uniform(0.4, 0.8)
    if rng.random() < 0.3:  # a van or a lorry, with its load where a car has its cabin
        cabin, roof, glass = 0.7 * length, rng.uniform(2, 3.3), Material(rng.uniform(60, 245))
    base = [(0, 0.2, 0), (0, 0.2, -0.3), (0, roof, -0.3)]
    size = [(width, sill, length), (width - 0.2, roof - 0.2, cabin), (width - 0.3, 0.05, cabin - 0.3)]
    wheels = np.array([[x * width, 0.32, z * length] for x in (-0.47, 0.47) for z in (-0.3, 0.3)])
    nose = np.array([[0, 0.2 + sill / 2, length / 2]])
    return joined(
        [
            boxes(base, size, [paint, glass, paint]),
            limbs(wheels, wheels, 0.32, Material(18), np.array([0, 0, 1.0]), 0.4),
            limbs(
                nose * [1, 1, -0.7],
                nose * [1, 1, 0.7],
                width / 2,
                paint,
                np.array([1.0, 0, 0]),
                0.6 * sill / 0.9,
            ),
        ]
    )


def traffic(times: Floats, rng: np.random.Generator) -> Solids:
    """Cars in two lanes. They are scaled down, which looks the same as a camera that is further off."""
    scale, cars, speed = rng.uniform(0.1, 0.4), [], rng.uniform(1.5, 9)
    # Along the line of sight, a queue is as tall and narrow as a person.
    heading = rotation(1, rng.uniform(0, 360) if rng.random() < 0.5 else rng.normal(0, 20))
    ways = rng.choice([-1, 1], 2)
    for _ in range(rng.integers(2, 10)):
        lane = rng.integers(2)
        along = ways[lane] * (times - rng.uniform(-1, times[-1] + 1)) * speed * rng.uniform(0.8, 1.2)
        cars.append(moved(_vehicle(rng), shift=along[:, None] * [0, 0, 1] + [3.4 * lane - 1.7, 0, 0]))
    road = scaled(moved(joined(cars), heading), scale)
    if rng.random() < 0.6:
        return road
    return joined([road, moved(foliage(times, rng), shift=heading[:, 0] * rng.choice([-4, 4]) * scale)])


def _roller(times: Floats, rng: np.random.Generator) -> Solids:
    """A robot cleaner, a ball, or furniture that slides."""
    size = rng.uniform(0.1, 0.22)
    disc = limbs(
        [(0, size / 2, 0)],
        [(0, size / 2, 0.01)],
        size,
        materials.finish(rng),
        np.array([1.0, 0, 0]),
        rng.choice([0.3, 1]),
    )
    thing = disc if rng.random() < 0.5 else furniture.chair(rng)
    path = (times - times.mean())[:, None] * rng.normal(0, [0.4, 0, 0.4])
    return moved(thing, rotation(1, rng.uniform(0, 360) + times * rng.normal(0, 30)), path)


def _dropped(times: Floats, rng: np.random.Generator) -> Solids:
    """A box or a coat that drops, or something tall that topples."""
    falling = np.maximum(times - rng.uniform(0.5, 2), 0) ** 2
    if rng.random() < 0.5:
        thing = furniture.clutter(rng, 2, (0.1, 0.1), 0, 0.7)
        return moved(thing, shift=np.maximum(rng.uniform(0.6, 1.8) - 4.9 * falling, 0)[:, None] * UP)
    tall = boxes((0, 0, 0), rng.uniform([0.1, 0.7, 0.04], [0.7, 1.8, 0.3]), materials.finish(rng))
    thing = tall if rng.random() < 0.5 else furniture.chair(rng)
    return moved(
        thing, rotation(1, rng.uniform(0, 360)) @ rotation(0, -np.minimum(rng.uniform(60, 250) * falling, 88))
    )


def foliage(times: Floats, rng: np.random.Generator) -> Solids:
    count = 24
    roots = rng.normal([0, 1.1, 0], [rng.uniform(0.15, 0.5), 0.35, 0.2], (count, 3))
    sway = _gusts(times, count, rng)[..., None] * rng.normal(0, [0.09, 0.03, 0.05])
    leaves = rng.normal(0, [0.12, rng.uniform(0.1, 0.4), 0.1], (count, 3))
    looks = np.tile(materials.cloth(rng, 0.5), (count, 1))
    looks[:, 0] *= rng.uniform(0.5, 1.4, count)
    return limbs(
        roots + sway / 2, roots + leaves + sway, (0.015, rng.uniform(0.03, 0.08)), looks, flatten=0.4
    )


def curtain(times: Floats, rng: np.random.Generator) -> Solids:
    """A curtain, or washing on a line."""
    count, rail = int(rng.integers(3, 12)), rng.uniform(1.5, 2.3)
    tops = np.array([[0.11 * (fold - count / 2), rail, 0.04 * (fold % 2)] for fold in range(count)])
    hems = (
        tops
        - rail * rng.uniform(0.35, 0.9) * UP
        + _gusts(times, count, rng)[..., None] * rng.normal(0, [0.12, 0.02, 0.12])
    )
    material = materials.cloth(rng, 0.15)._replace(glow=rng.choice([0, 0.7]))
    return moved(
        limbs(tops, hems, (0.06, 0.08), material, np.array([1.0, 0, 0]), 0.5), rotation(1, rng.normal(0, 40))
    )


def _fan(times: Floats, rng: np.random.Generator) -> Solids:
    tips = rotation(2, times[:, None] * rng.uniform(60, 900) + np.array([0, 120, 240]))[..., 0]
    blades = limbs((0, 0, 0), tips * rng.uniform(0.2, 0.6), (0.03, 0.08), materials.finish(rng))
    return moved(blades, rotation(0, rng.choice([0, 90])), rng.uniform(0.8, 2) * UP)


def screen(times: Floats, rng: np.random.Generator) -> Solids:
    """A television whose picture pans and cuts."""
    width = rng.uniform(0.5, 1.4)
    picture = boxes((0, rng.uniform(0.5, 1.2), 0), (width, 0.58 * width, 0.05), Material(0))
    shots = np.cumsum(rng.random(len(times)) < rng.uniform(0.3, 1.5) * (times[1] - times[0]))
    frames = np.repeat(picture[None], len(times), axis=0)
    for shot in np.unique(shots):
        own = shots == shot
        frames[own, 0, TONE], frames[own, 0, GLOW] = rng.uniform(40, 230), 1
        frames[own, 0, PRINT : PRINT + 2] = materials.texture(rng, "jumble", "blobs", "grain"), 0.4
        frames[own, 0, PRINT + 2] = rng.uniform(0.5, 1.2) + rng.normal(0, 0.15) * np.sin(2 * times[own])
    return moved(frames, rotation(1, rng.normal(0, 30)))


def random_prop(times: Floats, rng: np.random.Generator) -> Solids:
    """One moving thing near the origin."""
    kinds = (door, *[traffic] * 4, _roller, _dropped, _dropped, foliage, curtain, curtain, _fan, screen)
    return kinds[rng.integers(len(kinds))](times, rng)
