# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "langchain-core==1.9.6", "langchain-openai==1.8.11", "langgraph==1.3.6",
#   "langgraph-checkpoint==4.4.2", "langgraph-checkpoint-sqlite==3.1.2",
#   "openai==3.76.1", "pydantic==2.14.4",
# ]
# ///
"""A LangGraph with a node for each agent: in `memory` alone, or with checkpoints in `sqlite`."""

import operator
import os
import sqlite3
import sys
from functools import partial
from typing import Annotated, TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from meter import ROLES, TOPIC, meetings


class Meeting(TypedDict):
    turns: int
    history: Annotated[list, operator.add]


def speak(model, name, meeting):
    seen = [said if said.name == name else HumanMessage(said.text) for said in meeting["history"]]
    said = model.invoke([SystemMessage(ROLES[name]), HumanMessage(TOPIC), *seen])
    said.name = name
    return {"history": [said]}


def main(storage):
    model = ChatOpenAI(model=os.environ["GREENROOM_MODEL"], use_responses_api=False)
    first, second = ROLES
    plan = StateGraph(Meeting)
    plan.add_sequence([(name, partial(speak, model, name)) for name in ROLES])
    plan.add_edge(START, first)
    plan.add_conditional_edges(second, lambda m: first if len(m["history"]) < m["turns"] else END)
    saver = None
    if storage == "sqlite":
        saver = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
    graph = plan.compile(checkpointer=saver)
    for thread, turns in enumerate(meetings()):
        config = {"configurable": {"thread_id": thread}, "recursion_limit": turns + 1}
        graph.invoke({"turns": turns, "history": []}, config)


if __name__ == "__main__":
    main(sys.argv[2])
