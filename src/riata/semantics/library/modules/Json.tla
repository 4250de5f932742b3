---- MODULE Json ----
ToJson(val) == PRIMITIVE
ToJsonArray(val) == PRIMITIVE
ToJsonObject(val) == PRIMITIVE
JsonSerialize(path, val) == PRIMITIVE
JsonDeserialize(path) == PRIMITIVE
ndJsonSerialize(path, seq) == PRIMITIVE
ndJsonDeserialize(path) == PRIMITIVE
====
