"""What `PostgresSource` gives, from a list."""

from collections import Counter, defaultdict

import numpy as np

from graphmem.recall.keys import index_keys


class ListSource:
    def __init__(self, parts):
        self.parts = {part.id: part for part in parts}
        self.size, self.mean_length = len(parts), float(np.mean([len(part.terms) for part in parts] or [0]))
        self.fetched = 0
        self.holding = defaultdict(set)
        self.threads = defaultdict(list)
        for part in sorted(parts, key=lambda part: (part.at, part.version, part.id)):
            self.threads[part.scope, part.thread].append(part.id)
            for key in index_keys(part):
                self.holding[key].add(part.id)

    def counts(self, keys):
        return {key: len(self.holding[key]) for key in keys}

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
        found = {group: set.intersection(*(self.holding[key] for key in group)) for group in groups}
        return {g: (min(len(ids), most), self._closest(list(ids), vector, limit)) for g, ids in found.items()}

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
