"""Zod under Vitest. Its package holds its TypeScript sources and their tests."""

from .case import Case

_SETTINGS = """
export default {
  resolve: { alias: { "zod/v3": import.meta.dirname + "/src/v3/index.ts" } },
  test: { include: ["src/v3/**/*.test.ts"] },
};
"""

CASES = [
    Case(
        name="zod",
        setup="npm pack --silent zod@3.25.76; tar xf zod-*.tgz; mv package project; cd project\n"
        + "npm install --ignore-scripts vitest@4.1.12 vite@8.4.6\n"
        + f"cat > vitest.config.mjs <<'END'{_SETTINGS}END",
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
]
