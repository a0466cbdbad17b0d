"""A `CandidateSource` over a list, written as plainly as the protocol's docstrings."""

from collections import Counter, defaultdict

import numpy as np

from graphmem.recall.candidates import Holders, Statistics, index_keys


class ListSource:
    def __init__(self, parts):
        self.parts = {part.id: part for part in parts}
        self.fetched = 0
        self.holding = defaultdict(set)
        self.threads = defaultdict(list)
        for part in sorted(parts, key=lambda part: (part.at, part.version, part.id)):
            self.threads[part.scope, part.thread].append(part.id)
            for key in index_keys(part):
                self.holding[key].add(part.id)

    def statistics(self, keys):
        lengths = [len(part.terms) for part in self.parts.values()]
        counts = {key: len(self.holding[key]) for key in keys}
        return Statistics(len(lengths), float(np.mean(lengths or [0])), counts)

    def nearest(self, vector, limit, during=()):
        parts = self.parts.values()
        ids = [p.id for p in parts if not during or any(start <= p.at < end for start, end in during)]
        return self._closest(ids, vector, limit)

    def best_by_keys(self, shares, limit):
        sums = Counter()
        for key, share in shares.items():
            sums.update(dict.fromkeys(self.holding[key], share))
        return [part for part, _ in sums.most_common(limit)]

    def holders(self, groups, vector, limit, most):
        found = [set.intersection(*(self.holding[key] for key in group)) for group in groups]
        return [Holders(min(len(ids), most), self._closest(list(ids), vector, limit)) for ids in found]

    def surroundings(self, ids, reach):
        runs = []
        for part in map(self.parts.get, ids):
            thread = self.threads[part.scope, part.thread]
            place = thread.index(part.id)
            runs.append(thread[max(0, place - reach) : place + reach + 1])
        return runs

    def fetch(self, ids):
        self.fetched += len(ids)
        return [self.parts[part] for part in ids]

    def _closest(self, ids, vector, limit):
        return sorted(ids, key=lambda part: -self.parts[part].vector.dot(vector))[:limit]
