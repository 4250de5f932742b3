---- MODULE IOUtils ----
IOSerialize(val, path, compressed) == PRIMITIVE
IODeserialize(path, compressed) == PRIMITIVE
Serialize(val, path, options) == PRIMITIVE
Deserialize(path, options) == PRIMITIVE

IOEnv == PRIMITIVE
IOExec(command) == PRIMITIVE
IOEnvExec(env, command) == PRIMITIVE
IOExecTemplate(templates, parameters) == PRIMITIVE
IOEnvExecTemplate(env, templates, parameters) == PRIMITIVE

atoi(text) == PRIMITIVE
zeroPadN(n, width) == PRIMITIVE
====
