"""Documentation of the options of modules that run on a MicroK8s machine."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  search_path:
    description: The folders in which programs are looked for. The E(PATH) is not used.
    type: str
    default: /snap/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  system_root:
    description: The folder under which system paths such as C(/var/snap) and C(/sys) are.
    type: path
    default: /
requirements:
  - Ubuntu with snapd 2.58 or newer, and Python 3.10 or newer
  - root, through C(become)
"""
