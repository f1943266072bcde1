"""The odds of ../peer.spell from dyce or icepool: one JSON object of each query's best cold time and its fractions."""
import gc
import importlib
import json
import sys
import time
import warnings
from fractions import Fraction

SWEEP = [(skill, base) for skill in range(3, 26) for base in range(1, 21)]


def is_critical(roll, skill=13):
    return roll <= 4 + (skill >= 15) + (skill >= 16)


def judge(roll, skill=13, base=3):
    """The cost, and 1 for a success."""
    margin = skill - roll
    if roll >= 17 + (skill > 15) or margin <= -10:
        shift = 3
    elif is_critical(roll, skill):
        shift = -5
    else:
        shift = 2 if margin <= -6 else 1 if margin <= -2 else 0 if margin <= 1 else -min(5, margin // 2)
    return max(0, base + shift), int(is_critical(roll, skill) or (margin >= 0 and roll < 17))


def pay(caster, cast):
    fatigue, hp, successes = caster
    return caster if fatigue == 0 else (max(0, fatigue - cast[0]), hp - max(0, cast[0] - fatigue), successes + cast[1])


def contest(roll, resistance):
    cost, succeeds = judge(roll)
    return cost, int(is_critical(roll) or (succeeds and not (resistance <= 12 and 12 - resistance >= 13 - roll)))


def dyce(lib):
    H = lib.H

    def chain(casts):
        caster, cast = H({(60, 10, 0): 1}), (3 @ H(6)).apply(judge)
        for _ in range(casts):
            caster = caster.apply(pay, cast)
        return caster

    def sweep(roll):
        return {point: roll.apply(lambda shown: judge(shown, *point)[0]) for point in SWEEP}

    def resisted(roll):
        return roll.apply(contest, roll).apply(lambda cast, damage: (cast[0], cast[1] * damage), 8 @ H(6))

    return {
        "one cast": lambda: (3 @ H(6)).apply(lambda shown: judge(shown)[0]),
        "10 casts": lambda: chain(10),
        "50 casts": lambda: chain(50),
        "contest": lambda: resisted(3 @ H(6)),
        "sweep": lambda: sweep(3 @ H(6)),
    }


def icepool(lib):
    roll = 3 @ lib.d6
    chain = lambda casts: lib.map(pay, lib.Die([(60, 10, 0)]), roll.map(judge, star=False), star=False, repeat=casts)
    damage = lambda cost, lands: lib.tupleize(cost, 8 @ lib.d6 if lands else 0)
    return {
        "one cast": lambda: roll.map(lambda shown: judge(shown)[0]),
        "10 casts": lambda: chain(10),
        "50 casts": lambda: chain(50),
        "contest": lambda: lib.map(contest, roll, roll, star=False).map(damage, star=True),
        "sweep": lambda: {point: roll.map(lambda shown: judge(shown, *point)[0]) for point in SWEEP},
        "100d6": lambda: 100 @ lib.d6,
        "20d10kh10": lambda: lib.d10.highest(20, 10),
        "4dF": lambda: 4 @ lib.Die([-1, 0, 1]),
        "2d6 - 2d6": lambda: 2 @ lib.d6 - 2 @ lib.d6,
        "30d10 counting 8..10": lambda: 30 @ (lib.d10 >= 8),
    }


def fractions(odds, at=()):
    if type(odds) is dict:
        return {key: chance for point, own in odds.items() for key, chance in fractions(own, point).items()}
    whole = sum(odds.values())
    figures = lambda outcome: at + (outcome if isinstance(outcome, tuple) else (outcome,))
    return {" ".join(str(int(n)) for n in figures(outcome)): str(Fraction(count, whole)) for outcome, count in odds.items() if count}


def cold(peer):
    """Both libraries remember dice, so each run imports afresh."""
    for module in [name for name in sys.modules if name.partition(".")[0] == peer]:
        del sys.modules[module]
    queries = {"dyce": dyce, "icepool": icepool}[peer](importlib.import_module(peer))
    gc.collect()
    return queries


warnings.simplefilter("ignore")
peer, runs, results = sys.argv[1], int(sys.argv[2]), {}
for name in cold(peer):
    times = []
    for _ in range(runs):
        query = cold(peer)[name]
        began = time.perf_counter()
        odds = query()
        times.append(time.perf_counter() - began)
    results[name] = {"seconds": min(times), "odds": fractions(odds)}
print(json.dumps(results))
