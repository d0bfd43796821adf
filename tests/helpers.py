import advisor


def ask(**answers):
    """Advice for answers under their plan-file keys, owning nothing unless they say so."""
    return advisor.recommend(advisor.Needs.from_answers({"own": "none"} | answers))


def picks(advice):
    return [option for option in advice.picks.values() if option]


def option(advice, id_):
    return next(option for option in advice.options if option.id == id_)


def reasons(advice, gpu, kind, count=1):
    return " ".join(e.reason for e in advice.excluded if (e.gpu, e.kind, e.count) == (gpu, kind, count))
