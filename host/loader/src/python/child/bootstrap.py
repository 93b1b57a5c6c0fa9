# The program of `python -c`. It reads aalab's modules from standard input, and runs the last.
# Up to the check of the version, it is also Python 2.
import sys

if sys.version_info[0] * 100 + sys.version_info[1] < 309:
    sys.exit(91)
# `-c` puts the working directory first, where any file could pass for a standard module.
sys.path[:] = [folder for folder in sys.path if folder]
for header in iter(sys.stdin.buffer.readline, b"\n"):
    name, length = header.decode().split()
    sys.modules[name] = module = type(sys)(name)
    code = compile(sys.stdin.buffer.read(int(length)), "<" + name + ">", "exec")
    try:
        exec(code, module.__dict__)  # noqa: S102
    except ImportError as error:
        sys.exit(92 if error.name == "numpy" else error)  # type: ignore[arg-type]
module.main()
