"""Made-up traces whose messages are known, for the tests of diagrams."""

from random import Random

from riata.core.trace import Action, Step, Trace
from riata.core.values import ModelValue, function


def value(data):
    if isinstance(data, dict):
        return function({key: value(part) for key, part in data.items()})
    if isinstance(data, list):
        return tuple(map(value, data))
    return data


def record(**fields):
    return value(fields)


def trace(*states, loop=None):
    """A state is its variables, or a pair of an action and those."""
    pairs = [state if isinstance(state, tuple) else (None, state) for state in states]
    steps = [Step({k: value(v) for k, v in state.items()}, action) for action, state in pairs]
    return Trace(tuple(steps[0].state), tuple(steps), loop)


def chatter(form, messages=60, seed=0, words=("ping", "vote", "append-entries-response"), name="y"):
    """Five nodes send at random. Gives the trace, and (from, to, sent, received) for each."""
    random, nodes = Random(seed), [ModelValue(f"n{n}") for n in range(1, 6)]
    clock, flying, truth = dict.fromkeys(nodes, 0), [], []

    def network():
        whole = [record(**body, a=src, b=dst) for src, dst, body, _ in flying]
        if form == "set":
            return frozenset(whole)
        if form == "bag":
            return dict.fromkeys(whole, 1)

        def queue(p, q):
            return [body for src, dst, body, _ in flying if dst is q and p in (src, None)]

        return {
            "from-to": lambda: {p: {q: queue(p, q) for q in nodes} for p in nodes},
            "to-from": lambda: {q: {p: queue(p, q) for p in nodes} for q in nodes},
            "pairs": lambda: {(p, q): queue(p, q) for p in nodes for q in nodes},
            "inbox": lambda: {q: queue(None, q) for q in nodes},
        }[form]()

    states = [{"x": dict(clock), name: network()}]
    while len(truth) < messages:
        if flying and (len(flying) > 6 or random.random() < 0.4):
            _, actor, _, row = flying.pop(random.randrange(len(flying)))
            row[3] = len(states)
        else:
            actor = random.choice(nodes)
            for target in random.sample(nodes, random.choice([1, 1, 2])):
                truth.append([actor.name, target.name, len(states), None])
                body = {"k": random.choice(words), "n": len(truth)}
                flying.append((actor, target, body, truth[-1]))
        clock[actor] += 1
        states.append((Action("Next"), {"x": dict(clock), name: network()}))
    return trace(*states), [tuple(row) for row in truth]
