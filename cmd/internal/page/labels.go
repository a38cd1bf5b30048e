package page

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// labels are the page's own words and numbers, in English or French.
type labels struct {
	french bool
	words  map[string][2]string
}

func newLabels(french bool) labels {
	return labels{french, map[string][2]string{
		"completed":   {"Completed", "Terminée"},
		"unmet":       {"Ended without success", "Terminée sans succès"},
		"failed":      {"Failed", "En échec"},
		"cancelled":   {"Cancelled", "Annulée"},
		"suspended":   {"Waiting for an answer", "En attente d'une réponse"},
		"running":     {"Unfinished", "Inachevée"},
		"conclusion":  {"Conclusion", "Conclusion"},
		"standing":    {"Where it stands", "État de la session"},
		"outcome":     {"Outcome", "Issue"},
		"stoppedAt":   {"Stopped at", "Arrêt à"},
		"noEnd":       {"The run is still under way, or its process was killed.", "La session est en cours, ou son processus a été interrompu."},
		"noResult":    {"This mode gives no result.", "Ce mode ne donne pas de résultat."},
		"lastReply":   {"Last reply", "Dernière réponse"},
		"resume":      {"To carry on, repeating no finished call:", "Pour reprendre, sans refaire d'appel terminé :"},
		"choices":     {"Possible answers", "Réponses possibles"},
		"subject":     {"Whole subject", "Sujet complet"},
		"path":        {"Path", "Parcours"},
		"calledBy":    {"Called by", "Appelé par"},
		"graph":       {"Graph of the phases, with the path taken", "Graphe des phases, avec le chemin suivi"},
		"routes":      {"Routes and their conditions", "Transitions et conditions"},
		"route":       {"Route", "Transition"},
		"when":        {"When", "Condition"},
		"taken":       {"Taken", "Passages"},
		"timeline":    {"Timeline", "Chronologie"},
		"idle":        {"The time between calls is left out.", "Le temps entre les appels est omis."},
		"exchange":    {"Exchange", "Échanges"},
		"sideBySide":  {"side by side", "en parallèle"},
		"attempts":    {"Earlier attempts", "Tentatives précédentes"},
		"seeAbove":    {"This reply is the conclusion above.", "Cette réponse est la conclusion ci-dessus."},
		"seeReply":    {"see the reply", "voir la réponse"},
		"person":      {"User", "Utilisateur"},
		"program":     {"Program", "Programme"},
		"exitCode":    {"exit code", "code de sortie"},
		"output":      {"Output", "Sortie"},
		"cut":         {"Cut short", "Réponse tronquée"},
		"scripted":    {"scripted", "scripté"},
		"usage":       {"Usage", "Consommation"},
		"agent":       {"Agent", "Agent"},
		"calls":       {"Calls", "Appels"},
		"time":        {"Time", "Temps"},
		"duration":    {"Duration", "Durée"},
		"tokens":      {"Tokens", "Jetons"},
		"tokensIn":    {"Tokens in", "Jetons lus"},
		"tokensOut":   {"Tokens out", "Jetons écrits"},
		"cost":        {"Cost", "Coût"},
		"total":       {"Total", "Total"},
		"partial":     {"Partial: some calls reported no tokens, so the totals are too low.", "Partiel : certains appels n'ont pas indiqué leurs jetons, les totaux sont donc sous-estimés."},
		"costPartial": {"Partial: some calls reported no price.", "Partiel : certains appels n'ont pas indiqué leur prix."},
		"changes":     {"Changes", "Modifications"},
		"noChanges":   {"No file was changed.", "Aucun fichier n'a été modifié."},
		"apply":       {"To bring them into the checkout:", "Pour les appliquer :"},
		"otherWork":   {"Other work that is kept", "Autre travail conservé"},
		"undone":      {"an edit that was undone", "une modification annulée"},
		"setup":       {"Set-up", "Paramètres"},
		"seats":       {"Seats", "Places"},
		"inputs":      {"Inputs", "Entrées"},
		"files":       {"Files", "Fichiers"},
		"none":        {"none", "aucun"},
		"yes":         {"yes", "oui"},
		"no":          {"no", "non"},
	}}
}

func (l labels) text(key string) string {
	pair, known := l.words[key]
	if !known {
		panic("page: there is no label " + key)
	}
	return l.choose(pair[0], pair[1])
}

func (l labels) choose(english, french string) string {
	if l.french {
		return french
	}
	return english
}

func (l labels) count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + l.choose(",", "\u202f") + digits[at:]
	}
	return digits
}

func (l labels) decimal(n float64, places int) string {
	return strings.Replace(strconv.FormatFloat(n, 'f', places, 64), ".", l.choose(".", ","), 1)
}

func (l labels) dollars(n float64) string {
	places := 2
	if n > 0 && n < 0.1 {
		places = 4
	}
	return fmt.Sprintf(l.choose("$%s", "%s\u00a0$"), l.decimal(n, places))
}

func (l labels) duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d < time.Second:
		return fmt.Sprintf("%d\u00a0ms", d.Milliseconds())
	case seconds < 60:
		return l.decimal(d.Seconds(), 1) + "\u00a0s"
	case seconds < 3600:
		return fmt.Sprintf("%d\u00a0min\u00a0%02d\u00a0s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d\u00a0h\u00a0%02d\u00a0min", seconds/3600, seconds/60%60)
	}
}
