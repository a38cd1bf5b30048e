package export

import (
	"fmt"
	"strings"
	"time"

	"palabre/cmd/internal/version"
	"palabre/engine/relay"
	"palabre/engine/text"
)

// A record is a Markdown export being written, in English or French.
type record struct {
	strings.Builder
	french bool
}

func (r *record) say(english, french string) string {
	if r.french {
		return french
	}
	return english
}

// table opens the record with a title and the head of a table.
func (r *record) table(title string) {
	fmt.Fprintf(r, "# %s\n\n| %s | %s |\n| --- | --- |\n", title, r.say("Field", "Champ"), r.say("Value", "Valeur"))
}

// row adds a line to the table, unless the value is empty.
func (r *record) row(english, french string, value any) {
	cell := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "\n", " ").Replace(text.Clean(fmt.Sprint(value)))
	if cell != "" {
		fmt.Fprintf(r, "| %s | %s |\n", r.say(english, french), cell)
	}
}

// section adds a heading and a text, unless that is empty.
func (r *record) section(heading, body string) {
	if body != "" {
		fmt.Fprintf(r, "\n%s\n\n%s\n", heading, strings.TrimRight(text.Clean(body), "\n"))
	}
}

// OfRelay returns the export of a message that was sent, in French or English.
func OfRelay(req relay.Request, result relay.Result, started time.Time, french bool) File {
	r := &record{french: french}
	r.table("Palabre Relay")
	r.row("Version", "Version", version.String())
	if result.From != nil {
		r.row("Sender (unverified)", "Expéditeur (non vérifié)", result.From)
	}
	r.row("Target", "Cible", result.To)
	r.row("Provider", "Fournisseur", *result.To.Provider)
	r.row("Subject", "Objet", result.Subject)
	r.row("Status", "Statut", result.Status)
	r.row("Delivery", "Remise", result.Delivery.Status)
	r.row("Persisted", "Enregistré", result.Delivery.Persisted)
	r.row("Active branch", "Branche active", result.Delivery.InActiveBranch)
	r.row("Identity", "Identité", *result.Identity)
	r.row("Models", "Modèles", strings.Join(result.ObservedModels, ", "))
	r.row("Nonce", "Nonce", result.Nonce)
	r.row("Started", "Début", started.UTC().Format(time.RFC3339))
	if result.PermissionsRestored != nil {
		r.row("Permissions restored", "Permissions rétablies", *result.PermissionsRestored)
	}
	if task := result.Task; task != nil {
		r.row("Pull request", "Pull request", task.PR)
		r.row("Commit", "Commit", task.HeadSHA)
		r.row("Publication", "Publication", task.Publication)
		r.row("Review", "Revue", task.ReviewURL)
	}
	permissions := r.say("The target answered read-only, with its hooks and MCP servers off.",
		"La cible a répondu en lecture seule, sans hooks ni serveurs MCP.")
	if req.Open {
		r.row("Queued as", "En file sous", result.Queue.ItemID)
		r.row("Correlation", "Corrélation", result.Correlation.Status+" ("+result.Correlation.Reason+")")
		r.row("Sandbox", "Bac à sable", result.TargetPermissions.Sandbox)
		permissions = r.say("The conversation was open, and kept its own tools and permissions.",
			"La conversation était ouverte et a gardé ses propres outils et permissions.")
	}
	fmt.Fprintf(r, "\n> %s\n", permissions)
	r.section("## Message", req.Message)
	r.section(r.say("## Reply", "## Réponse"), result.Reply)
	if result.Error != nil {
		r.section(r.say("## Error", "## Erreur"), result.Error.Message)
	}
	r.section(r.say("## Warning", "## Avertissement"), result.Warning)
	return File{Fields: Fields{Mode: "relay", Topic: "relay " + result.To.Agent}, Text: r.String(), OpensWithTable: true}
}
