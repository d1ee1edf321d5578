"""Zod under Vitest, and Debian's Commander under Jest.

Zod's package holds its TypeScript sources and their tests. Commander keeps its own Jest settings,
which collect coverage; Debian's patches, which point them at Debian's ts-jest, are left out.

Both runners start with the files that failed last time, which would tell one side the answer. So
their notes are put back as a green run left them.
"""

from dataclasses import replace

from .case import Case

_SETTINGS = """
export default {
  resolve: { alias: { "zod/v3": import.meta.dirname + "/src/v3/index.ts" } },
  test: { include: ["src/v3/**/*.test.ts"] },
};
"""
_JEST = ("npx", "jest", "--verbose", "--maxWorkers=2", "--cacheDirectory=../cache")
_COMMANDER = f"""
apt-get source --download-only node-commander=9.4.1-1
mkdir project; tar xf *.orig.tar.gz -C project --strip-components=1; cd project
npm install --ignore-scripts --save-dev --save-exact jest@30.5.2 ts-jest@29.4.16 @types/jest@30.0.0
{" ".join(_JEST)} 2>&1
mkdir ../green; cp ../cache/perf-cache-* ../green
"""

CASES = [
    Case(
        name="zod",
        setup="npm pack --silent zod@3.25.76; tar xf zod-*.tgz; mv package project; cd project\n"
        + "npm install --ignore-scripts vitest@5.1.2 vite@8.4.6\n"
        + f"cat > vitest.config.mjs <<'END'{_SETTINGS}END\n"
        + "npx vitest run --maxWorkers=2; cp -r node_modules/.vite/vitest ../green",
        build="cp -r ../green/. node_modules/.vite/vitest",
        command=(
            "env",
            "NO_COLOR=1",
            "npx",
            "vitest",
            "run",
            "--reporter=verbose",
            "--maxWorkers=2",
        ),
        verdict=r"^ +([✓\xd7↓]) (src/.*?)(?: \d+ms)?$",
        failure=r"^ +\xd7 ",
        breaking=(
            (
                "src/v3/types.ts",
                ".startsWith(check.value)",
                ".endsWith(check.value)",
            ),
            (
                "src/v3/types.ts",
                "ctx.data.size < def.minSize.value",
                "ctx.data.size <= def.minSize.value",
            ),
            ("src/v3/types.ts", "Object.freeze(data.value)", "Object.seal(data.value)"),
        ),
        harmless=(
            "src/v3/types.ts",
            "if (!Number.isFinite(input.data))",
            "if (!(Number.isFinite(input.data)))",
        ),
        learn="run",
    ),
    Case(
        name="commander",
        setup=_COMMANDER,
        build="cp ../green/perf-cache-* ../cache",
        command=("env", "NO_COLOR=1", *_JEST),
        verdict=r"^ +([✓✕○]) (.*?)(?: \([\d.]+ m?s\))?$",
        failure=r"^FAIL ",
        breaking=(
            ("lib/suggestSimilar.js", "distance === bestDistance", "distance > bestDistance"),
            ("lib/command.js", "conflictsWith.length > 0", "conflictsWith.length > 1"),
            ("lib/argument.js", "this.variadic = true;", "this.variadic = false;"),
        ),
        harmless=("lib/command.js", "conflictsWith.length > 0", "conflictsWith.length !== 0"),
        learn="run",
    ),
]
_ZOD, _JEST_CASE = CASES
# With one worker, or with nothing compiled yet as in CI, they take longer.
CASES += [
    replace(_ZOD, name="zod-serial", command=(*_ZOD.command[:-1], "--maxWorkers=1")),
    replace(
        _JEST_CASE,
        name="commander-serial",
        command=(*_JEST_CASE.command[:-2], "--runInBand", _JEST[-1]),
    ),
    replace(_JEST_CASE, name="commander-cold", command=(*_JEST_CASE.command, "--no-cache")),
]
