"""z3 behind plain text and lists, so that it can just as well run in a process of its own."""

import atexit
import faulthandler
import json
import subprocess
import sys
from typing import Any

import z3

_MOST_UNSIGNED = 2**32 - 1
_GRACE = 0.3  # seconds for z3 to stop by itself


class Session:
    """A solver in a z3 context of its own, for one question at a time, each between `open` and `close`."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self.solver: Any = z3.SimpleSolver(ctx=self.context)
        self.sorts = {"U": z3.DeclareSort("U", self.context)}
        self.declarations = ""
        self.switches: dict[str, Any] = {}
        self.names: dict[int, str] = {}  # by the address of each switch
        self.limits = (0, 0)

    def open(self, declarations: str) -> None:
        self.declarations = declarations
        self.solver.push()

    def add(self, formulas: list[str]) -> None:
        script = f"{self.declarations}(assert (and true {' '.join(formulas)}))"
        self.solver.add(z3.parse_smt2_string(script, self.sorts, {}, self.context)[0])

    def check(self, names: list[str], work: int, seconds: float) -> tuple[str, Any]:
        """Switch on the Booleans in `names`. "unsat" comes with those that suffice, and "unknown" with the reason."""
        limits = min(work, _MOST_UNSIGNED), min(100 * int(10 * seconds + 1), _MOST_UNSIGNED)
        if limits != self.limits:
            self.solver.set(rlimit=limits[0], timeout=limits[1], ctrl_c=False)
            self.limits = limits
        for name in names:
            if name not in self.switches:
                self.switches[name] = z3.Bool(name, self.context)
                self.names[self.switches[name].ast.value] = name
        context, solver = self.context.ref(), self.solver.solver
        switches = (z3.Ast * len(names))(*[self.switches[name].ast for name in names])
        answer = z3.Z3_solver_check_assumptions(context, solver, len(names), switches)  # type: ignore[attr-defined]
        if answer == z3.Z3_L_FALSE:
            core = self.solver.unsat_core()
            found = (z3.Z3_ast_vector_get(context, core.vector, place) for place in range(len(core)))
            return "unsat", [self.names[switch.value] for switch in found]
        return ("sat", None) if answer == z3.Z3_L_TRUE else ("unknown", self.solver.reason_unknown())

    def universe(self) -> list[str]:
        """The individuals in the last situation found. `read` knows them as e0, e1 and so on."""
        return [element.sexpr() for element in self._elements()]

    def _elements(self) -> list[Any]:
        return list(self.solver.model().get_universe(self.sorts["U"]) or ())

    def read(self, declarations: str, terms: list[str]) -> list[str]:
        """The value of each term in the last situation found: true, false, an individual, a fraction or a root."""
        model = self.solver.model()
        elements = {f"e{number}": element.decl() for number, element in enumerate(self._elements())}
        script = declarations + "".join(f"(assert (= {term} {term}))" for term in terms)
        equations = z3.parse_smt2_string(script, self.sorts, elements, self.context)
        context, value = self.context.ref(), (z3.Ast * 1)()
        texts = []
        for place in range(len(terms)):  # through the C interface, since a Python object for each costs far more
            equation = z3.Z3_ast_vector_get(context, equations.vector, place)
            z3.Z3_model_eval(context, model.model, z3.Z3_get_app_arg(context, equation, 0), True, value)
            z3.Z3_inc_ref(context, value[0])
            is_number = z3.Z3_is_numeral_ast(context, value[0])
            texts.append((z3.Z3_get_numeral_string if is_number else z3.Z3_ast_to_string)(context, value[0]))
            z3.Z3_dec_ref(context, value[0])
        return texts

    def close(self) -> None:
        self.solver.pop()


_idle: list[subprocess.Popen] = []


class Isolated:
    """A Session in another process, which ends itself at the time limit. z3 misses it when numbers grow huge."""

    def __init__(self, seconds: float) -> None:
        try:
            self.process = _idle.pop()
        except IndexError:
            pipe = subprocess.PIPE
            command = [sys.executable, "-P", __file__]
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        self.seconds = seconds

    def __getattr__(self, method: str) -> Any:
        return lambda *args: self._call(method, *args)

    def _call(self, method: str, *args: Any) -> Any:
        """Raises TimeoutError once the process has ended."""
        process: Any = self.process
        if process.returncode is None:
            print(
                json.dumps([method, args, args[-1] if method == "check" else self.seconds]),
                file=process.stdin,
                flush=True,
            )
            if reply := process.stdout.readline():
                return json.loads(reply)
            process.communicate()
        raise TimeoutError

    def close(self) -> None:
        if self.process.returncode is None:
            _idle.append(self.process)


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().communicate()


def _serve() -> None:
    session = Session()
    for line in sys.stdin:
        method, args, seconds = json.loads(line)
        faulthandler.dump_traceback_later(max(seconds, 0) + _GRACE, exit=True)
        session = Session() if method == "open" else session  # nothing of another theory is left in it
        reply = getattr(session, method)(*args)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
