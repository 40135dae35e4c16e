"""Documentation that modules of every platform share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  allow_disruption:
    description: Consent to a change that ends or strands running work. Without it, such a change is refused.
    type: bool
    default: false
  wait:
    description:
      - Whether to wait until the effect is seen, also when nothing had to change.
      - With V(false) the results are predictions.
    type: bool
    default: true
  wait_timeout:
    description: How long each wait may take, in seconds or like V(15m).
    type: raw
    default: 600
attributes:
  check_mode:
    description: Predicts the change and writes nothing.
    support: full
  diff_mode:
    description: Shows each step's change, with secrets masked.
    support: full
"""

    READ_ONLY = r"""
options: {}
attributes:
  check_mode:
    description: It only reads, so check mode makes no difference.
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
"""
