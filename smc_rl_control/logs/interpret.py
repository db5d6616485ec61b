"""From a log's tables to a `Flight`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from smc_rl_control.errors import InputError
from smc_rl_control.logs.conventions import RULES, Rule
from smc_rl_control.logs.flight import Flight, Signal
from smc_rl_control.logs.naming import AmbiguityError, named_signal, worded_signal
from smc_rl_control.logs.options import NAMEABLE, LogOptions
from smc_rl_control.logs.table import Log, Table, listing

ROLES = list(dict.fromkeys(rule.role for rule in RULES if rule.role != "gyro"))
KINDS = {rule.kind for rule in RULES}


def is_wanted(name: str, kind: str, options: LogOptions) -> bool:
    """Whether a table bears on the flight."""
    if any(name.lower() in (options.names(role) or "").lower() for role in NAMEABLE):
        return True
    within = f"/{name.lstrip('/')}".startswith(f"/{(options.namespace or '').strip('/')}/".replace("//", "/"))
    return within and (kind in KINDS or (kind == "std_msgs/msg/String" and name.split("/")[-1] == "design"))


def interpret(log: Log, options: LogOptions) -> Flight:
    signals: dict[str, Any] = {}
    questions = {}
    for role in ROLES:
        try:
            signals[role] = _signal(log, role, options)
        except AmbiguityError as question:
            if options.names(role):
                raise InputError(f"{log.name}: {question}") from None
            questions[role] = str(question)
    if options.held and signals.get("rate_setpoint"):
        signals["rate_setpoint"] = replace(signals["rate_setpoint"], held=True)
    signals["gyro"] = signals["rate"] if options.rate else _fastest(log, signals.get("rate"))
    design = next(iter(log.texts.values())) if len(log.texts) == 1 else None
    return Flight(log.name, log.format, log.contents, log.notes, questions, options.window, design=design, **signals)


def _signal(log: Log, role: str, options: LogOptions) -> Signal | None:
    tables, text = log.tables, options.names(role)
    if text is not None:
        tables = [table for table in tables if table.name.lower().lstrip("/") == text.lower().lstrip("/")]
        if not tables:
            return named_signal(log, role, text, options)
    signal = next(_by_rules(log, tables, [rule for rule in RULES if rule.role == role]), None)
    if signal is None and text is not None:
        raise InputError(
            f"{log.name}: {text} holds no known {role.replace('_', ' ')}; "
            f"name three of its columns: {listing(f'{text}.{column}' for column in tables[0].columns)}"
        )
    return signal or (worded_signal(log, role, options) if role in NAMEABLE else None)


def _by_rules(log: Log, tables: list[Table], rules: list[Rule]) -> Iterator[Signal]:
    for rule in rules:
        columns, found = rule.columns.split(), []
        for table in tables:
            if table.kind == rule.kind and re.search(rule.topic, table.name) and set(columns) <= set(table.columns):
                with np.errstate(all="ignore"):
                    values = np.asarray(rule.convert(table.stack(columns)), dtype=float)
                found.append(log.signal(table.time, values, table.name, rule.held))
        signals = [signal for signal in found if signal]
        if len(signals) > 1:
            option = f"--{NAMEABLE[rule.role].option} TOPIC or " if rule.role in NAMEABLE else ""
            raise AmbiguityError(
                f"several topics may be the {rule.role.replace('_', ' ')} "
                f"({listing(signal.source for signal in signals)}): give {option}--namespace"
            )
        yield from signals


def _fastest(log: Log, rate: Signal | None) -> Signal | None:
    """Another source takes the rate's place only if it is clearly faster."""
    fastest = rate
    for rule in RULES:
        if rule.role == "gyro" or (rule.role == "rate" and rule.topic == "" and "/" not in rule.kind):
            with suppress(InputError):
                for signal in _by_rules(log, log.tables, [rule]):
                    if fastest is None or signal.period < 0.8 * fastest.period:
                        fastest = signal
    return fastest
