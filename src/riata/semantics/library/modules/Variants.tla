---- MODULE Variants ----
\* A variant is the record that ITF writes for it, so a trace looks the same from every tool.
LOCAL Reject(reason, val) == PRIMITIVE

UNIT == "U_OF_UNIT"
Variant(tag, value) == [tag |-> tag, value |-> value]
VariantTag(variant) == variant.tag
VariantFilter(tag, S) == {kept.value : kept \in {variant \in S : variant.tag = tag}}
VariantGetOrElse(tag, variant, default) == IF variant.tag = tag THEN variant.value ELSE default
VariantGetUnsafe(tag, variant) ==
    IF variant.tag = tag THEN variant.value
    ELSE Reject("VariantGetUnsafe needs a variant with the tag that it is given", <<tag, variant>>)
====
