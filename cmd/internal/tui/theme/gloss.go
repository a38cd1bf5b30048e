package theme

// Gloss makes safe a description or a name from a mode file, which is written in one language,
// and gives it in French when it is one of the bundled modes'.
func (t *Theme) Gloss(english string) string {
	english = Inline(english)
	if t.French {
		for _, pair := range glossary {
			if pair[0] == english {
				return pair[1]
			}
		}
	}
	return english
}

var glossary = [...][2]string{
	{"Two agents argue in turns until they agree or run out of turns, then one sums up.", "Deux agents débattent jusqu'à l'accord ou au dernier tour, puis l'un fait la synthèse."},
	{"Up to four agents answer side by side, unseen by each other, then one compares the answers.", "Jusqu'à quatre agents répondent en parallèle, sans se voir, puis l'un compare les réponses."},
	{"Talk with one agent, switch to another, or ask for a second opinion.", "Parlez avec un agent, passez à un autre ou demandez un second avis."},
	{"An objective and a budget around messages to an existing conversation, one step at a time.", "Un objectif et un budget pour des messages à une conversation existante, pas à pas."},
	{"Three or more agents answer blind and rank each other's answers, then a chair decides.", "Trois agents ou plus répondent à l'aveugle et classent les réponses, puis un président tranche."},
	{"Agents review a git diff side by side, and each finding is checked by another agent.", "Des agents relisent un diff git en parallèle, et un autre vérifie chaque constat."},

	{"The question to debate.", "La question à débattre."},
	{"The question to ask.", "La question à poser."},
	{"What the chat is about; without it, the first message.", "Le sujet de la conversation ; à défaut, le premier message."},
	{"Most replies, counting both agents.", "Nombre maximal de réponses, les deux agents compris."},
	{"Write both openings side by side, unseen by each other.", "Rédiger les deux ouvertures en parallèle, sans se voir."},
	{"Stop after a round in which both agents agree.", "S'arrêter après un tour où les deux agents sont d'accord."},
	{"Sum the debate up.", "Faire la synthèse du débat."},
	{"Compare the answers.", "Comparer les réponses."},
	{"Go on when this many agents have answered; without it, all must.", "Continuer dès que ce nombre d'agents a répondu ; à défaut, tous."},
	{"Has no effect in this mode.", "Sans effet dans ce mode."},

	{"Speaks first.", "Parle en premier."},
	{"Answers.", "Répond."},
	{"Answers first.", "Répond en premier."},
	{"Writes the summary.", "Rédige la synthèse."},
	{"The agents that answer.", "Les agents qui répondent."},
	{"Compares the answers.", "Compare les réponses."},

	{"Send a message.", "Envoyez un message."},
	{"Ask another agent for its opinion.", "Demander l'avis d'un autre agent."},
	{"Carry on with another agent.", "Continuer avec un autre agent."},
	{"List the agents.", "Lister les agents."},
	{"Export the chat and finish.", "Exporter la conversation et terminer."},
	{"Finish without an export.", "Terminer sans export."},

	{"subject", "sujet"},
	{"turns", "tours"},
	{"blind", "à l'aveugle"},
	{"early stop", "arrêt anticipé"},
	{"summary", "synthèse"},
	{"agreed", "accord"},
	{"out of turns", "tours épuisés"},
	{"answered", "réponses reçues"},
	{"ended", "conversation close"},
	{"left", "conversation quittée"},
}
