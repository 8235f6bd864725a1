import outroll
from outroll.report.content.wording import best_model_verdict
from tests.samples import blurred, scored


def test_a_score_that_another_ties_does_not_lead():
    labels, scores = scored(300)
    models = {"a": scores, "doubled": 2 * scores, "worse": blurred(scores)}
    answer = best_model_verdict(outroll.evaluate(labels, models))
    assert answer.headline == "'a' ties with 'doubled'."
    assert answer.detail.startswith("It shares the highest AUC with 'doubled'.")
    del models["doubled"]
    assert "has the highest" in best_model_verdict(outroll.evaluate(labels, models)).detail
