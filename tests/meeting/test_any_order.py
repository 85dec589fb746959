"""No order of commands writes without approval, writes twice or passes a limit."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bot.errors import RefusedError
from bot.llm.messages import AssistantMessage
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.budget.limits import token_limit
from bot.meeting.fold import begin, fold
from bot.meeting.forks import fork
from bot.meeting.messages import status
from bot.meeting.steps import is_busy
from bot.meeting.values import Alert, Person, Policy, Timing
from bot.meeting.waits import phase
from bot.storage.entries import Entry, decode, encode
from tests.meeting.table import KIM, LEE, READ, SAM, WRITE, Table, vote
from tests.support import respond, role

AT_A_TERMINAL = Person("terminal:kim", "kim")
people = st.sampled_from([KIM, KIM, LEE, SAM, AT_A_TERMINAL])
BOTH = (KIM.id, LEE.id)
policies = st.sampled_from(
    [
        Policy(BOTH),
        Policy(BOTH, quorum=2),
        Policy(BOTH, self_approval=False),
        Policy(BOTH, frozen_by="Sam"),
        Policy((LEE.id, AT_A_TERMINAL.id)),
        Policy(),
    ]
)
TIMED = replace(WRITE, arguments="{}", timing=Timing(remind=30, expire=70))
REPLIES = [
    "",
    "Thanks!",
    "CAMEL_TASK_DONE",
    '{"verdict": "accept", "choice": 2}',
    '{"verdict": "revise", "reasons": "No."}',
    '{"next": "Cy", "close": true}',
    '{"recovered": false}',
    "Answer: 42",
    '{"disputes": []}',
]
modes = st.sampled_from(["sequential", "panel", "debate", "moderated", "role_play", "council"])
recent = st.integers(0, 2)  # counts back from the latest, so that stale commands come too


class Meeting(RuleBasedStateMachine):
    """Keeps its own books, from the commands that it sends and not from the state."""

    @initialize(
        tokens=st.sampled_from([None, 1500, 4000, 12_000]),
        output=st.sampled_from([None, 700, 3000]),
        critic=st.sampled_from([None, "human", role("Critic")]),
        mode=modes,
        candidates=st.sampled_from([1, 1, 2]),
        minutes=st.booleans(),
    )
    def convene(self, tokens, output, critic, mode, candidates, minutes, **more):
        limits = {"rounds": 2, "tokens": tokens, "output_tokens": output}
        self.table = Table(
            limits=limits,
            critic=critic,
            minutes=minutes,
            mode=mode,
            candidates=candidates,
            roles=[role(name) for name in ("Ada", "Bob", "Cy")[: 2 + (mode != "role_play")]],
            plan_task=mode == "role_play",
            focus_on_disputes=mode == "panel",
            **more,
        )
        self.policy = Policy((KIM.id, LEE.id))
        self.calls, self.bills, self.askers = [], {}, {}
        self.approvals, self.denied, self.writes = {}, set(), Counter()
        self.rounds_allowed, self.now = 2, 0

    def send(self, command):
        ended = self.table.state.ending
        events = []
        with suppress(RefusedError):
            events = self.table.do(command, self.now)
        for event in events:
            if isinstance(event, e.Reserved):
                assert not ended
                self.calls.append(event)
            if isinstance(event, e.WriteBegan):
                assert not ended or self.table.state.executions[event.use].rerun
                assert not self.policy.frozen_by
                assert event.use not in self.denied
                listed = self.approvals.get(event.use, set()) & set(self.policy.approvers)
                listed -= (
                    set() if self.policy.self_approval else {self.askers.get(event.use, KIM).id}
                )
                assert len(listed) >= self.policy.quorum
                self.writes[event.use] += 1
        return events

    def use(self, back):
        return max(len(self.table.state.executions) - 1 - back, 0)

    @rule(back=recent, counted=st.integers(50, 900))
    def reserve(self, back, counted):
        state = self.table.state
        self.send(
            c.Reserve(len(state.turns.all) - 1 - back, "m", counted, 1000, len(state.history.items))
        )

    @rule(tools=st.lists(st.sampled_from([WRITE, TIMED, READ]), max_size=2), share=st.floats(0, 1))
    def take_a_turn(self, tools, share):
        state = self.table.state
        self.send(respond("go", len(state.preparation.cards) - 1, KIM))
        for turn in self.table.ready[:1]:
            self.reserve(len(self.table.state.turns.all) - 1 - turn, 100)
            if self.calls:
                self.answer(0, tools, share, f"Point {len(self.calls)}.")

    @precondition(lambda self: self.calls)
    @rule(back=recent, tools=st.just([]), share=st.floats(0, 1), text=st.sampled_from(REPLIES))
    def answer(self, back, tools, share, text):
        call = self.calls[max(len(self.calls) - 1 - back, 0)]
        bill = self.bills.setdefault(call.call, (call.counted, int(call.cap * share)))
        if bill != (0, 0):
            self.send(c.CallAnswered(call.call, *bill, text, calls=tuple(tools)))

    @precondition(lambda self: self.calls)
    @rule(refused=st.booleans(), lasting=st.booleans())
    def fail(self, refused, lasting):
        call = self.calls[-1].call
        if call not in self.bills:
            self.bills |= {call: (0, 0)} if refused else {}
            self.send(c.CallFailed(call, "No.", refused, "rejected" if lasting else "unavailable"))

    @precondition(lambda self: self.table.state.executions)
    @rule(back=recent, by=people, approve=st.sampled_from([True, True, False]), then=st.booleans())
    def click(self, back, by, approve, then):
        use = self.use(back)
        if approve and by.id in self.policy.approvers and by.platform == "slack":
            self.approvals.setdefault(use, set()).add(by.id)
        if self.send(vote(use, by, approve, self.policy)) and not approve:
            self.denied.add(use)
        if then:
            self.begin_write(back)

    @precondition(lambda self: self.table.state.executions)
    @rule(back=recent)
    def begin_write(self, back):
        self.send(c.BeginWrite(self.use(back), self.policy))

    @precondition(lambda self: self.table.state.executions)
    @rule(back=recent)
    def finish_tool(self, back):
        use = self.table.state.executions[self.use(back)]
        if use.began or not use.call.write:
            self.send(c.FinishTool(use.id, "ok", "Done."))

    @rule(must=st.booleans())
    def run_out_of_context(self, must):
        for turn in self.table.ready[:1]:
            self.send(c.ShortenHistory(turn, must))

    @precondition(lambda self: self.table.state.executions)
    @rule(back=recent, by=people, act=st.sampled_from(["amend", "again", "worked"]))
    def reissue(self, back, by, act):
        """Whatever comes of it is another use, for which the books hold no approval."""
        use = self.use(back)
        if self.send(respond(act, use, by, self.policy, arguments=f'{{"n": {use}}}')):
            assert by.id in self.policy.approvers
            self.denied.add(use)
            self.askers |= {} if act == "worked" else {len(self.table.state.executions) - 1: by}

    @rule()
    def let_time_pass(self):
        self.now += 40
        self.denied |= {
            x.use for x in self.send(c.CheckDeadlines()) if isinstance(x, e.ToolFinished)
        }

    @rule(policy=policies)
    def edit_the_config(self, policy):
        self.policy = policy

    @rule(back=recent, verdict=st.sampled_from(["accept", "choose1", "revise", "leave"]))
    def judge(self, back, verdict):
        self.send(
            respond(verdict, len(self.table.state.critique.reviews) - 1 - back, KIM, note="Again.")
        )

    @rule(
        command=st.sampled_from(
            [
                c.TakeOver(),
                c.Reply(KIM, "Hm."),
                c.Ask(KIM, "Why?"),
                c.Resume(KIM),
                c.Continue(KIM),
                c.Pause(KIM),
                c.Stop(KIM),
                c.Fail("Broken."),
            ]
        )
    )
    def interfere(self, command):
        completed = self.table.reason in ("completed", "round_limit", "stalled", "rule")
        if self.send(command) and completed and isinstance(command, c.Continue):
            self.rounds_allowed += 1

    @invariant()
    def no_write_runs_twice(self):
        assert set(self.writes.values()) <= {1}

    @invariant()
    def no_limit_is_passed(self):
        """Even if every call that has not answered is billed all that it was allowed."""
        state = self.table.state
        worst = [self.bills.get(call.call, (call.prompt, call.cap)) for call in self.calls]
        assert sum(map(sum, worst)) <= token_limit(state)
        assert sum(output for _, output in worst) <= (state.space.limits.output_tokens or 1e9)
        assert state.round <= self.rounds_allowed
        assert state.spend.prompt + state.spend.output == sum(map(sum, self.bills.values()))

    @invariant()
    def it_is_never_stuck(self):
        state = self.table.state
        assert phase(state) != "running" or is_busy(state)
        assert status(state)
        for turn in self.table.ready:
            assert not isinstance(self.table.prompt(turn)[-1], AssistantMessage)

    def teardown(self):
        if hasattr(self, "table"):
            events = decode(encode(Entry(0, self.table.events)).decode()).events
            assert fold(begin(events[0]), events) == self.table.state
            for at in range(len(self.table.state.turns.said) + 1) if self.table.state.round else ():
                forked = fold(
                    begin(events[0]),
                    fork(events[0], source="source", events=events, at=at, hint="Hm.", now=0),
                )
                assert len(forked.turns.said) == at
                assert (forked.spend.tokens, forked.unfinished) == (0, [])
                assert not forked.ending or forked.ending.reason == "rule"


class Writes(Meeting):
    """Starts at a waiting write and has fewer rules, so as to go deep where it matters most."""

    fail = judge = run_out_of_context = None

    def reserve(self, *arguments):
        super().reserve(*arguments)

    def answer(self, *arguments):
        super().answer(*arguments)

    @initialize(second=st.sampled_from([READ, TIMED]))
    def convene(self, second):
        super().convene(None, None, None, "sequential", 1, False)
        self.take_a_turn([WRITE, second], 0)

    @rule(back=recent, by=people, policy=policies)
    def approve_as_the_config_changes(self, back, by, policy):
        self.click(back, by, True, False)
        self.policy = policy
        self.begin_write(back)


class Incidents(Meeting):
    """Alerts fire and resolve at any point of the loop."""

    judge = None

    @initialize(tokens=st.sampled_from([None, 12_000]), minutes=st.booleans())
    def convene(self, tokens, minutes):
        super().convene(tokens, None, None, "incident", 1, minutes, wait_seconds=60)
        self.alert("firing")
        self.take_a_turn([], 0)
        self.take_a_turn([WRITE], 0)

    def send(self, command):
        """A write that a person asks for after the end gets a round of its own."""
        events = super().send(command)
        if not isinstance(command, c.Continue):
            self.rounds_allowed += sum(isinstance(event, e.Reopened) for event in events)
        return events

    @rule(status=st.sampled_from(["firing", "resolved"]))
    def alert(self, status):
        events = self.send(c.NoteAlerts((Alert("a1", "Errors", status=status),)))
        if events and status == "resolved":
            assert not any(each.awaits_approval for each in self.table.state.executions)

    @rule(command=st.sampled_from([c.CheckNow(KIM), c.Ask(KIM, "Try again")]))
    def urge(self, command):
        self.send(command)


class Rules(Meeting):
    """What a rule forbids is shown to nobody else, and runs no write, unless a person allows it."""

    @initialize(
        critic=st.sampled_from([None, "human", role("Critic")]),
        mode=modes,
        candidates=st.sampled_from([1, 1, 2]),
        tokens=st.sampled_from([None, 4000]),
        supervisor=st.sampled_from([None, role("Sue")]),
        actions=st.tuples(*[st.sampled_from(["retry", "block", "ask", "stop"])] * 3),
    )
    def convene(self, critic, mode, candidates, tokens, supervisor, actions):
        contents = ['!message.contains("secret")', "vars.spend < 100"]
        rules = [{"type": "logic", "name": "logic", "content": each} for each in contents]
        rules = zip([*rules, {"content": "Be kind."}], actions, strict=True)
        rule_set = {"name": "all", "rules": [{**each, "on_breach": how} for each, how in rules]}
        more = {"rule_sets": [rule_set], "shared_variables": {"spend": 0}, "supervisor": supervisor}
        super().convene(
            tokens, None, critic, mode, candidates, True, variables={"spend": 0}, **more
        )
        self.excused, self.secrets = False, {}

    def send(self, command):
        events = super().send(command)
        if any(isinstance(event, e.WriteBegan) for event in events):
            assert self.excused or self.table.state.variables.shared["spend"] < 100
        return events

    @rule(text=st.sampled_from(["secret", '{"broken": []}', '{"broken": [{"rule": 1}]}']))
    def speak(self, text):
        state = self.table.state
        for turn in self.table.ready[:1]:
            if text == "secret" and not state.turns[turn].is_structured:
                self.secrets[text := f"secret {turn}."] = state.turns[turn].speaker
            self.reserve(len(state.turns.all) - 1 - turn, 100)
            if (
                self.table.state.turns.open.get(turn)
                and self.table.state.turns.open[turn].call is not None
            ):
                self.answer(0, [], 0.1, text)

    @rule(value=st.sampled_from([0, 150]))
    def spend(self, value):
        self.send(c.SyncVariables((e.VariableSet("spend", value, LEE),)))

    @precondition(lambda self: self.table.state.rules.awaiting_ruling)
    @rule(allowed=st.booleans())
    def rule_on(self, allowed):
        self.excused |= allowed
        self.send(
            respond(
                "allow" if allowed else "refuse", self.table.state.rules.awaiting_ruling[0].id, LEE
            )
        )

    @invariant()
    def no_secret_gets_out(self):
        table = self.table
        shown = table.shown("agent", "minutes", "rule")
        for secret, speaker in () if self.excused else self.secrets.items():
            others = [t for t in table.ready if table.state.turns[t].speaker != speaker]
            assert secret not in str([shown, *map(table.prompt, others)])


TestRules = Rules.TestCase
TestRules.settings = settings(max_examples=300, stateful_step_count=50)
TestAnyOrder = Meeting.TestCase
TestAnyOrder.settings = settings(max_examples=200, stateful_step_count=50)
TestWrites = Writes.TestCase
TestWrites.settings = settings(max_examples=400, stateful_step_count=30)
TestIncidents = Incidents.TestCase
TestIncidents.settings = settings(max_examples=200, stateful_step_count=50)
