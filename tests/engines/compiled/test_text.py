"""The runtime writes a value as the evaluator does."""

import json

from engines.explicit.outcomes import outcomes

from riata.engines.compiled.services import Services

NATIVE = {
    "i - 1": "0",
    "-i * 268435457": "-268435457",
    "-(2 ^ 62) * 2 * i": "-9223372036854775808",
    "<<i = 1, i = 2, m, <<>>, {}>>": "<<TRUE, FALSE, m, <<>>, {}>>",
    r'<<i, "é \" \\ \n \t \r \f", "">>': r'<<1, "é \" \\ \n \t \r \f", "">>',
    "{{i, 3}, {10}, {}}": "{{}, {10}, {1, 3}}",
    "[z_1 |-> i, A |-> [b |-> m]]": "[A |-> [b |-> m], z_1 |-> 1]",
    '"1_" :> i': '("1_" :> 1)',
    '"a" :> i @@ "b{" :> 2': '("a" :> 1 @@ "b{" :> 2)',
    '"" :> i': '("" :> 1)',
    "m :> i @@ 0 :> 2": "(0 :> 2 @@ m :> 1)",
}
BY_HOST = {
    "2 ^ (62 + i)": "9223372036854775808",
    "<<i, Nat>>": "<<1, Nat>>",
    "i..400": "{" + ", ".join(map(str, range(1, 401))) + "}",
}


def test_to_string_leaves_only_rare_values_to_the_host(write_spec, monkeypatch):
    asked, operate = [], Services._operate

    def noted(self, number, *rest):
        asked.append(self.program.host_operations[number].name)
        return operate(self, number, *rest)

    monkeypatch.setattr(Services, "_operate", noted)
    lines = "\n".join(
        f"ToString({value}) = {json.dumps(text, ensure_ascii=False)}"
        for value, text in (NATIVE | BY_HOST).items()
    )
    assert set(outcomes(write_spec, lines, ["m"]).values()) == {True}
    assert asked.count("ToString") == len(BY_HOST)
