"""A decision's test: checked once against the policy, then evaluated by simpleeval for each record."""

import ast
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any

from simpleeval import EvalWithCompoundTypes, InvalidExpression  # type: ignore[import-untyped]

from govbot.errors import Unreadable
from govbot.policies.load import flatten
from govbot.policies.operations import FUNCTIONS, OPERATORS, Missing, has_null, has_order, items, shown, truth
from govbot.text import did_you_mean, one_line, shorten

MAX_TEST_LENGTH = 4_000
MAX_PARTS = 400

_ARITY = dict.fromkeys((*FUNCTIONS, "has"), 1) | {"subset": 2}
_WORDS = {"true": True, "false": False}
_PLAIN_SYNTAX = (ast.BinOp, ast.List, ast.Load, ast.And, ast.Or, *OPERATORS)
_SYNTAX = "Use record.NAME, policy.NAME, comparisons, in, and, or, not, + - * / and the functions."


class Expression:
    """`reads` names the policy values that it uses. One thread at a time may call `holds`."""

    def __init__(self, text: str, values: Mapping[str, Any]) -> None:
        source = f"({text}\n)"  # in brackets, it may run over several lines
        compiler = _Compiler(source, values)
        self._tree = compiler.condition(_parse(source))
        self.reads = frozenset(compiler.reads)
        self._evaluator = _Evaluator()

    def holds(self, record: Mapping[str, Any]) -> bool:
        """Raises `Missing` for what the record lacks, and `Unreadable` for what it has wrong."""
        self._evaluator.record = record
        try:
            return bool(self._evaluator.eval("", self._tree))
        except ArithmeticError:
            raise Unreadable("the test divides by zero or overflows", "Correct the record.") from None
        except InvalidExpression as error:
            raise Unreadable(f"the test cannot take this record: {error}", "Make it smaller.") from None


class _Evaluator(EvalWithCompoundTypes):  # type: ignore[misc]
    """It changes simpleeval only through its public table of handlers, `nodes`."""

    def __init__(self) -> None:
        super().__init__(OPERATORS, FUNCTIONS | {"truth": truth, "items": items}, {})
        self.record: Mapping[str, Any] = {}
        self.nodes.update({ast.Attribute: self._field, ast.Call: self._call})

    def _value(self, node: ast.expr) -> Any:
        return self.nodes[type(node)](node)

    def _field(self, node: ast.Attribute) -> Any:
        """A dot reads data, never a Python attribute. On a list it reads each item."""
        owner = node.value
        table = self.record if type(owner) is ast.Name and owner.id == "record" else self._value(owner)
        try:
            if type(table) is list:
                value: Any = [item.get(node.attr) for item in items(table)]
                present = not has_null(value)
            else:
                value = table.get(node.attr)
                present = value is not None
        except AttributeError:
            cause = f"the test looks for {node.attr} in {shown(table)}"
            raise Unreadable(cause, "Correct the record.") from None
        if not present:
            raise Missing(node.attr)
        return value

    def _call(self, node: Any) -> Any:
        if node.func.id != "has":
            return self.functions[node.func.id](*map(self._value, node.args))
        try:
            self._value(node.args[0])
        except Missing:
            return False
        return True


def _parse(source: str) -> ast.expr:
    if len(source) > MAX_TEST_LENGTH:
        raise Unreadable(f"decision.test is over {MAX_TEST_LENGTH:,} characters", "Shorten it.")
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"decision.test does not parse: {error.args[0]}", _SYNTAX) from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MAX_PARTS:
        raise Unreadable(f"decision.test has over {MAX_PARTS} parts", "Move its lists into values.")
    return tree


class _Compiler(ast.NodeTransformer):
    """Refuses what the language lacks, and writes the policy's values in, out of any record's reach."""

    def __init__(self, source: str, values: Mapping[str, Any]) -> None:
        self.source = source
        self.values = values
        self.reads: set[str] = set()
        self.variables: list[str] = []

    def condition(self, node: ast.expr) -> ast.expr:
        compiled: ast.expr = self.visit(node)
        if isinstance(compiled, ast.Compare | ast.BoolOp):
            return compiled
        yes_or_no = isinstance(compiled, ast.Constant) and isinstance(compiled.value, bool)
        if not yes_or_no and isinstance(compiled, ast.BinOp | ast.List | ast.ListComp | ast.Constant):
            raise self._wrong(node, "is neither true nor false", "Compare it with something.")
        return _call("truth", compiled)

    def visit(self, node: ast.AST) -> Any:
        try:
            return super().visit(node)
        except RecursionError:
            raise Unreadable("decision.test is nested too deeply", "Simplify it.") from None

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _PLAIN_SYNTAX):
            raise self._wrong(node, "is not allowed", _SYNTAX)
        return super().generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return ast.BoolOp(node.op, [self.condition(value) for value in node.values])

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A limit such as "$100" is the policy's fault, so it is found now and not blamed on each record."""
        sides = [(side, self.visit(side)) for side in (node.left, *node.comparators)]
        for comparison, pair in zip(node.ops, pairwise(sides), strict=True):
            ordering = isinstance(comparison, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
            for written, side in pair:
                if ordering and isinstance(side, ast.Constant) and not has_order(side.value):
                    raise self._wrong(written, f"is {shown(side.value)}", "Write a number or a day.")
        first, *rest = (side for _, side in sides)
        return ast.Compare(first, [self.visit(comparison) for comparison in node.ops], rest)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        operand = self.condition if isinstance(node.op, ast.Not) else self.visit
        return ast.UnaryOp(self.visit(node.op), operand(node.operand))

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return ast.IfExp(self.condition(node.test), self.visit(node.body), self.visit(node.orelse))

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, float):
            return _constant(Decimal(ast.get_source_segment(self.source, node) or ""))
        if not isinstance(node.value, int | str):
            raise self._wrong(node, "is not allowed", "To ask whether something is set, write has(record.x).")
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.variables:
            return node
        if node.id not in _WORDS:
            raise self._wrong(node, "is not a value", "Write record.NAME or policy.NAME.")
        return _constant(_WORDS[node.id])

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner, _, name = ast.unparse(node).partition(".")
        if owner == "policy":
            return _constant(self._value(node, name))
        if isinstance(node.value, ast.Name) and owner == "record":
            return node
        return ast.Attribute(self.visit(node.value), node.attr)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = ast.unparse(node.func)
        if name not in _ARITY:
            raise self._wrong(node.func, "is not a function", f"The functions are {', '.join(_ARITY)}.")
        if len(node.args) != _ARITY[name] or node.keywords:
            wanted = "two lists" if _ARITY[name] == 2 else "one argument"
            raise self._wrong(node, "has the wrong arguments", f"Give {name} {wanted}.")
        return _call(name, *map(self.visit, node.args))

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        loop = node.generators[0]
        target = loop.target
        if len(node.generators) > 1 or not isinstance(target, ast.Name) or target.id in ("record", "policy"):
            raise self._wrong(node, "is not allowed", "Write one `for`, with a new name after it.")
        group = _call("items", self.visit(loop.iter))
        self.variables.append(target.id)
        each, conditions = self.visit(node.elt), [self.condition(test) for test in loop.ifs]
        self.variables.pop()
        return ast.ListComp(each, [ast.comprehension(target, group, conditions, 0)])

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        return self.visit_ListComp(node)

    def _value(self, node: ast.expr, name: str) -> Any:
        known = {key: value for key, value in flatten(self.values, "policy") if value is not None}
        if f"policy.{name}" not in known:
            raise self._wrong(
                node, "is not in this policy", did_you_mean(f"policy.{name}", known) or "Add it."
            )
        self.reads.add(name)
        return known[f"policy.{name}"]

    def _wrong(self, node: ast.AST, cause: str, fix: str) -> Unreadable:
        words = ast.unparse(node) or f"the operator {type(node).__name__}"
        return Unreadable(f"in decision.test, {shorten(one_line(words), 60)} {cause}", fix)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


def _constant(value: Any) -> ast.expr:
    return ast.Constant(value)
