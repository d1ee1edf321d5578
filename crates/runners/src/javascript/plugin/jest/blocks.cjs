// The functions and blocks of a module, and where a probe can go in each.
"use strict";

/** @import * as t from "@babel/types" */
/** @import { Script } from "../recording/scripts.cjs" */

/**
 * @typedef {object} Block
 * @property {number} start
 * @property {number} end
 * @property {number} place Where its probe goes.
 * @property {string} [name] For a function; empty if it has none.
 * @property {boolean} [isExpression] It is the body of an arrow function, without braces.
 */

const BRANCHES = /^(If|Switch|Try|Labeled|For|ForIn|ForOf|While|DoWhile)Statement$/;
const END_OF_LINE = /[ \t]*(\/\/.*)?$/my;
const COLON = /[\s)]*:/y;
const OPTIONS = /** @type {const} */ ({
  sourceType: "unambiguous",
  allowAwaitOutsideFunction: true,
  allowNewTargetOutsideFunction: true,
  allowReturnOutsideFunction: true,
  attachComment: false,
});

/** @param {t.Node} node */
const span = (node) => ({ start: node.start ?? 0, end: node.end ?? 0 });

/**
 * The end of what `pattern` matches at `offset`, if it does.
 * @param {RegExp} pattern
 * @param {string} code
 * @param {number} offset
 */
function match(pattern, code, offset) {
  pattern.lastIndex = offset;
  return pattern.test(code) ? pattern.lastIndex : undefined;
}

/**
 * As V8 names it, since a child process may record the same file.
 * @param {t.Function} node
 * @param {t.Node[]} ancestors
 * @param {string} code
 */
function nameOf(node, ancestors, code) {
  /** @param {t.Node | null | undefined} name */
  const text = (name) => (name ? code.slice(span(name).start, span(name).end) : "");
  if ("id" in node && node.id) return node.id.name;
  if ("kind" in node) {
    const owner = ancestors.findLast((outer) => /^Class(Decl|Expr)/.test(outer.type));
    if (node.kind === "constructor") return text(/** @type {t.Class} */ (owner).id);
    return (node.kind === "method" ? "" : `${node.kind} `) + text(node.key);
  }
  const parent = ancestors.at(-1);
  if (parent?.type === "VariableDeclarator") return text(parent.id);
  if (parent?.type === "AssignmentExpression") return text(parent.left).replace(".prototype", "");
  return parent && "key" in parent ? text(parent.key) : "";
}

/**
 * A probe moves what follows it in its line, and with that the columns of stack traces. So blocks
 * have one only at a line's end, and otherwise count as run with the block around them.
 * @param {typeof import("@babel/parser").parse} parse
 * @param {Script} script
 * @returns {Block[]}
 */
exports.findBlocks = (parse, { code, wrapper }) => {
  /** @type {Block[]} */
  const blocks = [];
  /** @type {t.Node[]} */
  const ancestors = [];

  /** @param {Block} block */
  const addAtEndOfLine = (block) => {
    if (match(END_OF_LINE, code, block.place) !== undefined) blocks.push(block);
  };

  /** @param {t.BlockStatement} body */
  const opening = (body) => body.directives.at(-1)?.end ?? span(body).start + 1;

  /**
   * @param {t.Function} node
   * @param {boolean} isOutermost
   */
  function addFunction(node, isOutermost) {
    const { body } = node;
    const isExpression = body.type !== "BlockStatement";
    const place = isExpression ? span(body).start : opening(body);
    // Defaults and patterns can throw before the probe, so they count as the code around them.
    const isPlain = node.params.every(({ type }) => type === "Identifier");
    const start = (isPlain ? node.start : node.params.at(-1)?.end) ?? 0;
    const block = {
      ...span(node),
      start,
      place,
      name: nameOf(node, ancestors, code),
      isExpression,
    };
    // Its lines are its own, so nothing else tells whether they ran.
    if (isOutermost || node.loc?.start.line !== node.loc?.end.line) blocks.push(block);
  }

  /**
   * What follows a branch is a block too.
   * @param {t.Node} list
   * @param {t.Statement[]} statements
   */
  function addSequels(list, statements) {
    for (const [position, statement] of statements.slice(0, -1).entries()) {
      const [start, end] = [span(statements[position + 1]).start, span(list).end];
      if (BRANCHES.test(statement.type)) addAtEndOfLine({ start, end, place: span(statement).end });
    }
  }

  /**
   * @param {t.Node} node
   * @param {boolean} isOutermost
   */
  function visit(node, isOutermost) {
    // Its object may claim any name.
    if (node.type === "WithStatement") return;
    const isFunction = "params" in node && "body" in node && span(node).start >= wrapper;
    if (isFunction) addFunction(/** @type {t.Function} */ (node), isOutermost);
    if (node.type === "BlockStatement") {
      const isBody = "params" in (ancestors.at(-1) ?? {});
      if (!isBody) addAtEndOfLine({ ...span(node), place: opening(node) });
      addSequels(node, node.body);
    } else if (node.type === "SwitchCase" && node.consequent.length > 0) {
      const place = match(COLON, code, node.test?.end ?? span(node).start + "default".length);
      if (place) addAtEndOfLine({ start: place, end: span(node).end, place });
      addSequels(node, node.consequent);
    }
    ancestors.push(node);
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type === "string") visit(child, isOutermost && !isFunction);
    }
    ancestors.pop();
  }

  visit(parse(code, OPTIONS).program, true);
  return blocks.sort((one, other) => one.place - other.place);
};
