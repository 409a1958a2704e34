"""Random expressions of yaql, mostly with operands of the right type."""

import random
import re

QUERIED = {"n": 3, "t": "a,B", "l": ["x", "2", "x"], "m": {"k": -1, "z": None}, "r": [{"k": 2}]}
# A capital after `@` stands for a number, a text, a list, a boolean, a map, or any of them.
FORMS = {
    "N": "0;2;$.data.n;$.data.m.k|@N + @N;@N - @N;@N * @N;@N / @N;@N mod @N;-@N;(@N);len(@L);"
    "@L.len();@T.len();@M.len();int(@T);@L.indexOf(@A);range(@N).sum();max(@N, @N);$.data.r[0].k",
    "T": "'';',';x;' 7 ';$.data.t|(@T + @T);str(@A);@L.join(@T);@T.join(@L);@T.toUpper();@T.trim();"
    "@T.toLower();@T.replace(@T, @T);@L[@N];@L.first();@L.last(@T);concat(@T, @T)",
    "L": "[];$.data.l;$.data.r.k|[@A, @A];(@L + @L);@T.split(@T);@L.select(str($) + @T);"
    "@L.where($ != @A);@L.distinct();@L.take(@N);@L.skip(@N);@L.toList();range(@N, @N)",
    "B": "true;false|@N < @N;@N >= @N;@A = @A;@A != @A;not @A;@A and @A;@A or @A;(@B);@A in @L;"
    "@T in @T;@L.contains(@A);@L.any($ = @A);@L.all($);@T.startsWith(@T);@T.endsWith(@T);"
    "@M.containsKey(@T);bool(@A);isString(@A);isList(@A);isDict(@A)",
    "M": "$.data.m;{}|{k => @A};dict(k => @A, x => @A);{@T => @A}",
    "A": "null;$.data.m.z|@M.k;@M?.x;@M[@T];@M.get(@T);@M.get(k, @A);coalesce(@A, @A);"
    "switch(@B => @A, @B => @A);$.data.m.z?.len();$.data.l.length()",
}


class Queries(random.Random):
    def any(self, depth: int) -> str:
        return self.of("A", depth)

    def of(self, kind: str, depth: int) -> str:
        if kind == "A" or self.random() < 0.03:
            kind = self.choice(list(FORMS))
        leaves, others = FORMS[kind].split("|")
        form = self.choice((others if depth and self.random() < 0.8 else leaves).split(";"))
        return re.sub("@(.)", lambda hole: self.of(hole[1], self.randrange(depth)), form)
