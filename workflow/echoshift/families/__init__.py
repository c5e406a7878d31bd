"""The families of models. Each file gives a `Family`, which serves every task that it suits."""

from echoshift.families.analogues import ANALOGUES
from echoshift.families.autoregression import AUTOREGRESSION
from echoshift.families.flow import FLOW
from echoshift.families.kernel import KERNEL
from echoshift.families.linear import CONSTANT, LINEAR
from echoshift.families.reservoir import DELAY_NETWORK, RESERVOIR
from echoshift.families.state_space import CUBIC_STATE_SPACE, LINEAR_STATE_SPACE, STATE_SPACE

FAMILIES = (
    LINEAR,
    CONSTANT,
    ANALOGUES,
    KERNEL,
    RESERVOIR,
    DELAY_NETWORK,
    LINEAR_STATE_SPACE,
    STATE_SPACE,
    CUBIC_STATE_SPACE,
    AUTOREGRESSION,
    FLOW,
)
"""In the order of their stages."""
