"""The engine's types that a model's file may hold."""

from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import RadialMap
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.filtering.extended import Features
from echoshift.learning.adapt import Source
from echoshift.models.analogues import Analogues
from echoshift.models.committee import Committee
from echoshift.models.feedback import Feedback
from echoshift.models.flow import Flow
from echoshift.models.state_space import StateSpace

TYPES: list[type] = [FeatureMap, RadialMap, Reservoir, Scaling, Segment, Source]
TYPES += [Analogues, Committee, Feedback, StateSpace, Flow, Features]
