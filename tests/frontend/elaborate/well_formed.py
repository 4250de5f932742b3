"""What the engines may rely on in any model."""

from riata.core import ir


def assert_well_formed(model):
    analysis = ir.Analysis()
    assert not any(analysis[expr].free for expr in model.expressions)
    variables = (*model.variables, *model.instance_variables)
    assert [variable.index for variable in variables] == list(range(model.slots))

    nodes = list(ir.reachable(*model.expressions))
    definitions = {node.definition for node in nodes if isinstance(node, ir.Call)}
    listed = {each for node in nodes if isinstance(node, ir.Let) for each in node.definitions}
    for definition in definitions:
        if definition.nested:
            assert definition in listed
        else:
            assert analysis[definition.body].free <= set(definition.params)

    bound = []
    for node in nodes:
        match node:
            case ir.Call():
                arities = [len(a.params) if isinstance(a, ir.Lambda) else 0 for a in node.args]
                assert arities == [param.arity for param in node.definition.params]
            case ir.Ref():
                assert len(node.args) == node.local.arity
            case ir.Op():
                assert node.operator.arity in (None, len(node.args))
            case ir.Lambda():
                bound += node.params
            case ir.Except():
                bound.append(node.old)
            case ir.Binder():
                bound += [local for each in node.bounds for local in (each.local, *each.parts)]
    assert len(bound) == len(set(bound))
