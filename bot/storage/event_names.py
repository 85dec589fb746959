"""The name under which each event is stored. It stays the same when a class is renamed."""

from typing import get_args

from bot.meeting import events as e

_RENAMED: dict[type[e.Event], str] = {
    e.ApprovalEscalated: "Escalated",
    e.BillMissing: "Lost",
    e.ChecklistChanged: "Planned",
    e.DraftChosen: "Shared",
    e.EvaluationFailed: "Unevaluable",
    e.ImageDescribed: "Described",
    e.MinutesWritten: "Minuted",
    e.NotesRecalled: "Recalled",
    e.OutcomeChecked: "Confirmed",
    e.PassagesRetrieved: "Retrieved",
    e.ReadingFinished: "Briefed",
    e.RecoveryAssessed: "Assessed",
    e.RemarkAdded: "Noted",
    e.ReviewSentToPerson: "Referred",
    e.RuleBroken: "Breached",
    e.RuleMetAgain: "Mended",
    e.RulingGiven: "Ruled",
    e.SpeakerCalled: "Called",
    e.StructuredReplyRead: "Filed",
    e.SupervisorFinished: "Supervised",
    e.TaskCardAnswered: "CardSettled",
    e.TaskCardPrepared: "Prepared",
    e.TaskCardWanted: "CardWanted",
    e.ThreadOpened: "Placed",
    e.TurnDrifted: "Nudged",
    e.TurnDropped: "Dropped",
    e.TurnReleased: "Released",
    e.VariableChangeAllowed: "Passed",
    e.VotesCounted: "Tallied",
    e.WriteReissued: "Reissued",
}

STORED_NAMES = {kind: kind.__name__ for kind in get_args(e.Event)} | _RENAMED
