"""The robotic head's accuracy and speed: uv run python benchmarks/head.py [PART...]

The parts are accuracy, others, speed and loop. Times are CPU time on one thread.
"""

import math
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from common import reference_data, report
from threadpoolctl import threadpool_limits

from neucube_gui.hardware.audio.hrtf import Lookup
from neucube_gui.hardware.audio.hrtf_files import read_responses
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.localisation.localiser import Localiser
from neucube_gui.hardware.localisation.stream import Hearing
from neucube_gui.hardware.profile import METHODS, Profile
from neucube_gui.hardware.simulation.acoustics import in_a_room
from neucube_gui.hardware.simulation.room import RoomScene
from neucube_gui.hardware.simulation.run import SimulatedRun
from neucube_gui.hardware.simulation.voices import SOUNDS
from neucube_gui.hardware.vision import face_detection
from neucube_gui.hardware.vision.face_detection import ViolaJones
from neucube_gui.hardware.vision.face_tracker import FaceTracker

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import head_scenes as scenes

DATA = reference_data() / "head"
ROOMS = {name: read_responses(DATA / f"brir_cortex_{name}.npz") for name in ("office", "seminar")}
SEEDS = (1, 2, 3)


def lookup_of(name):
    return Lookup.of_responses(read_responses(DATA / f"hrir_{name}.npz"))


def errors_in(room, snr, localisers, seeds=SEEDS, speech=None):
    speech, impulses = speech or scenes.talkers(DATA), scenes.at_rate(room)
    cases = [c for s in seeds for c in scenes.segments(speech, room.azimuths, impulses, snr, 10, s)]
    return {name: scenes.errors_of(localiser, cases) for name, localiser in localisers.items()}


def summary(errors):
    return f"{errors.mean():.1f}° / {(errors <= 10).mean():.1%}"


def accuracy():
    print("Mean error / share within 10°; no answer counts as 90°")
    lookup = lookup_of("cortex")
    localisers = {METHODS[method]: Localiser(lookup, method) for method in METHODS}
    for name, room in ROOMS.items():
        for snr, noise, most in ((None, "quiet", 2), (5, "5 dB", 3)):
            for method, errors in errors_in(room, snr, localisers).items():
                target = (
                    f"{most}°" + (", 95%" if snr else "") if method == METHODS["templates"] else ""
                )
                met = errors.mean() <= most and (errors <= 10).mean() >= 0.95
                report(f"{name}, {noise}, {method}", summary(errors), target, met)


def others():
    def both(what, room, lookup, speech=None):
        quiet, noisy = (
            errors_in(room, snr, {0: Localiser(lookup)}, SEEDS[:1], speech)[0] for snr in (None, 5)
        )
        report(what, f"{summary(quiet)}, at 5 dB {summary(noisy)}")

    sphere = Profile().lookup
    for name, room in ROOMS.items():
        both(f"{name}, KEMAR's lookup", room, lookup_of("mit_kemar"))
        both(f"{name}, built-in sphere", room, sphere)
    voice = [scenes.simulated_voice(0, seconds=15)[:, 0]]
    both("office, synthesised voice", ROOMS["office"], lookup_of("cortex"), voice)
    for name in ("mit_kemar", "cipic_003", "cipic_010"):
        head = read_responses(DATA / f"hrir_{name}.npz")
        head = replace(head, impulses=scenes.at_rate(head), rate=scenes.RATE)
        room = in_a_room(head, echo_seconds=0.6, direct_db=3, seed=1)
        both(f"{name}, simulated room, own lookup", room, lookup_of(name))
        both(f"{name}, simulated room, built-in sphere", room, sphere)
    bare = in_a_room(scenes.bare_microphones(0.175), echo_seconds=0.6, direct_db=3, seed=1)
    both("bare microphones, simulated room, own lookup", bare, Lookup.of_responses(bare))
    both("bare microphones, simulated room, built-in sphere", bare, sphere)


def laptop():
    """Real speech at bare microphones, whose channels are swapped and a sample apart."""

    def fault(sound):
        return np.column_stack([sound[:, 1], np.roll(sound[:, 0], 1)])

    speech = scenes.talkers(DATA)
    for echo, direct in ((0.35, 6), (0.6, 3)):
        for spacing in (6, 8, 12, 16, 20):
            errors, found = [], []
            for seed in range(3):
                room = in_a_room(scenes.bare_microphones(spacing / 100, 1), echo, direct, seed)
                profile = scenes.calibrated_bare(room, speech, seed, fault)
                within = (abs(room.azimuths) <= 60) & (room.azimuths % 15 == 0)
                cases = scenes.segments(
                    speech, room.azimuths[within], room.impulses[within], None, 6, seed
                )
                cases = [(azimuth, fault(sound)[:, ::-1]) for azimuth, sound in cases]
                errors.append(scenes.errors_of(Localiser(profile.lookup), cases).reshape(-1, 6))
                found.append(f"{profile.settings.spacing:g}")
            worst = np.mean(errors, axis=(0, 2)).max()
            what = (
                f"{spacing} cm (found {', '.join(found)}), echoes {echo} s: mean / worst direction"
            )
            report(what, f"{np.mean(errors):.1f}° / {worst:.1f}°", "5°", worst < 5)


def dark_faces():
    """Viola-Jones on every third frame of two real clips, made darker."""
    places = {"book.mkv": (297, 134), "again.mkv": (320, 114)}
    clips = [scenes.frames_of(DATA / "faces" / clip)[::3] for clip in places]
    detector, faces = ViolaJones(), [face_detection.Face(place, 70) for place in places.values()]

    def found(light, alone):
        return sum(
            any(
                math.dist(each.centre, face.centre) < face.size
                for each in detector.search(scenes.darkened(frame, light, face if alone else None))
            )
            for frames, face in zip(clips, faces, strict=True)
            for frame in frames
        )

    for light, alone in ((1, False), (0.25, False), (0.1, False), (0.25, True), (0.1, True)):
        with patch.object(face_detection, "_evenly_lit", lambda grey: grey):
            plain = found(light, alone)
        what = f"{'The face' if alone else 'The picture'} at {light:.0%} of its brightness"
        report(what, f"{found(light, alone)} of {sum(map(len, clips))}; {plain} without")


def cpu_seconds(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def speed():
    for rate in (16000, 44100, 48000, 96000):
        hearing = Hearing(Localiser(Profile().lookup), rate)
        blocks = np.array_split(scenes.simulated_voice(30, rate, 10).astype(np.float32), 300)
        share = sum(cpu_seconds(hearing.hear, block)[0] for block in blocks) / 10
        report(f"Hearing at {rate} Hz, share of one core", f"{share:.1%}", "5%", share <= 0.05)
    for clip in ("book.mkv", "again.mkv", "turning.gif", "two_people_tilting.gif"):
        frames, tracker = scenes.frames_of(DATA / "faces" / clip), FaceTracker(ViolaJones())
        runs = [cpu_seconds(tracker.follow, frame, n / 30) for n, frame in enumerate(frames)]
        rate = len(runs) / sum(seconds for seconds, _ in runs)
        held = f"{sum(face is not None for _, face in runs)} of {len(runs)}"
        report(f"Tracking in {clip}, held in {held}", f"{rate:.0f} frames/s", "30", rate >= 30)
    frames, detector = scenes.frames_of(DATA / "faces" / "book.mkv"), ViolaJones()
    rate = len(frames) / sum(cpu_seconds(detector.search, frame)[0] for frame in frames)
    report("Searching every whole frame of book.mkv", f"{rate:.0f} frames/s", "30", rate >= 30)


def loop():
    def speech(random, rate):
        """From a moment at which a real reader is speaking."""
        talker = talkers[random.integers(len(talkers))]
        talker = talker / talker.std()
        return talker[random.choice(np.flatnonzero(abs(talker[: -4 * scenes.RATE]) > 1)) :]

    talkers, SOUNDS["Speech"] = scenes.talkers(DATA), speech
    for name, room in ROOMS.items():
        for sound, noise in (("Voice", 30), ("Voice", 5), ("Speech", 30)):
            runs = []
            for seed, azimuth in enumerate(range(-80, 81, 4)):
                speaker = Pose(azimuth, seed % 5 * 4 - 8)
                trial = SimulatedRun(RoomScene(speaker, sound, noise), room, seed=seed)
                trial.head.follow()
                runs.append(scenes.centring(trial.run(3), speaker))
            seconds, detours = np.array(runs).T
            what = f"{name}, {sound.lower()}, hiss at -{noise} dB"
            figure = f"{np.median(seconds):.2f} / {seconds.max():.2f} s"
            report(f"{what}: centred, median / worst", figure, "1.5 s", seconds.max() <= 1.5)
            report(f"{what}: centred in time", f"{(seconds <= 1.5).sum()} of {len(seconds)}")
            report(f"{what}: turning back after", f"{detours.max():.1f}°")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (accuracy, others, laptop, dark_faces, speed, loop)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
