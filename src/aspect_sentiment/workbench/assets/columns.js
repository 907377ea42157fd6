// The columns of an upload with their first rows, and what each is taken for.
import { html, options } from "./ui.js";

const SINGLE_ROLES = ["rating_column", "date_column", "key_column"];
const ROLES = [
  ["", "Other"],
  ["text_column", "Text"],
  ["rating_column", "Rating"],
  ["date_column", "Date"],
  ["key_column", "Id"],
];

// The user's choices, over what was last found in the file.
export function rolesOf(reading, chosen) {
  const found = Object.fromEntries(SINGLE_ROLES.map((role) => [role, chosen[role] ?? reading?.[role]]));
  return { ...found, text_column: chosen.text_column ?? Object.keys(reading?.questions ?? {}) };
}

function roleOf(column, roles) {
  return roles.text_column.includes(column)
    ? "text_column"
    : (SINGLE_ROLES.find((role) => roles[role] === column) ?? "");
}

// The choices that give `column` a new role, and take its old one from it.
function withRole(column, role, roles, chosen) {
  const [old, changes] = [roleOf(column, roles), {}];
  if (old === "text_column") {
    changes.text_column = roles.text_column.filter((other) => other !== column);
    const asked = Object.entries(chosen.question ?? {}).filter(([other]) => other !== column);
    changes.question = asked.length ? Object.fromEntries(asked) : null;
  } else if (old) changes[old] = "";
  if (role) changes[role] = role === "text_column" ? [...roles.text_column, column] : column;
  return changes;
}

export function Columns({ columns, rows, reading, chosen, choose }) {
  const roles = rolesOf(reading, chosen);
  function line(column, index) {
    const role = roleOf(column, roles);
    const setRole = (event) => choose(withRole(column, event.target.value, roles, chosen));
    const setQuestion = (event) => choose({ question: { ...chosen.question, [column]: event.target.value.trim() } });
    const question = html`<input
      aria-label="Question of ${column}" placeholder="Question, if any" dir="auto" onChange=${setQuestion}
      defaultValue=${chosen.question?.[column] ?? reading?.questions[column] ?? ""} />`;
    return html`<tr key=${column} class=${role ? "taken" : ""}>
      <th scope="row" dir="auto">${column}</th>
      <td>
        <select aria-label="${column} is taken for" value=${role} onChange=${setRole}>${options(ROLES)}</select>
        ${role === "text_column" && question}
      </td>
      ${rows.map((row) => html`<td dir="auto">${row[index]}</td>`)}
    </tr>`;
  }
  return html`<div class="scrolls"><table class="columns">
    <thead><tr>
      <th>Column</th><th>Taken for</th>${rows.length > 0 && html`<th colspan=${rows.length}>First rows</th>`}
    </tr></thead>
    <tbody>${columns.map(line)}</tbody>
  </table></div>`;
}
