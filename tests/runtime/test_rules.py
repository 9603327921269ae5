"""Rules are fed predictions made by hand, so that each story is exact."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import Event, HarecError, Person, Prediction, Rule, Rules

HERE, THERE = (100, 100, 80, 60), (400, 100, 80, 60)
FLOOR = Rule(posture="lying", for_s=10, outside=["sofa"])
DOWN_OFF_THE_SOFA = Rule(action="fall", for_s=20, outside=["sofa"])


def who(posture, id=1, box=HERE, zones=()):
    return Person(id, box, "still", 0.9, {}, posture, zones)


class Story:
    def __init__(self, rules=None, step=0.2):
        self.rules, self.time, self.step, self.alerts = Rules(rules), 0.0, step, []
        self._ids = itertools.count(1)

    def _show(self, prediction):
        self.time += self.step
        self.alerts += self.rules.update(prediction, self.time)

    def see(self, seconds, *people, status="ok"):
        for _ in range(round(seconds / self.step)):
            self._show(None if status == "lost" else Prediction(None, 0, people, (), status))
        return self

    def act(self, label, person, *others, seconds=1):
        start = Event(next(self._ids), "start", person.id, label, self.time, None, 0.9, person.box)
        self._show(Prediction(None, 0, (person, *others), (start._replace(zones=person.zones),), "ok"))
        self.see(seconds, person, *others)
        self._show(Prediction(None, 0, (person, *others), (start._replace(phase="end"),), "ok"))
        return self

    def fall(self, *others, **where):
        return self.act("fall", who("standing", **where), *others)

    @property
    def outline(self):
        return [(alert.rule, alert.reason or alert.phase) for alert in self.alerts]


@pytest.mark.parametrize("step", [0.04, 0.2, 2])
def test_a_fall_and_lying_still_is_one_alert_after_20_s_at_any_rate(step):
    story = Story(step=step).fall().see(12, who("lying"))
    assert not story.alerts and len(story.rules.pending) == 1
    pending = story.rules.pending[0]
    (alert,) = story.see(600, who("lying")).alerts
    assert (alert.id, alert.rule, alert.box) == (pending.id, "down", HERE)
    assert alert.start == pytest.approx(0, abs=1e-6)
    start, end = story.see(10, who("standing")).alerts
    assert (end.id, end.reason, story.rules.active) == (start.id, "rose", ())


def test_getting_up_or_lying_down_or_disabling_gives_none():
    assert not Story().fall().see(8, who("lying")).see(3, who("standing")).see(60).alerts
    assert not Story().fall().see(18, who("lying")).see(60, who("standing")).alerts
    assert not Story().fall().see(5, who("lying")).see(1.2, who("standing")).see(60).alerts
    assert not Story().act("sit-down", who("sitting")).see(60, who("lying")).alerts
    assert not Story({"down": None}).fall().see(60, who("lying")).alerts


@pytest.mark.parametrize("status", ["ok", "no-signal", "calibrating", "lost"])
def test_losing_sight_neither_cancels_nor_ends_it(status):
    story = Story().fall().see(600, status=status)
    assert story.outline == [("down", "start")] and story.rules.finish() == ()
    assert story.see(1, who(None, id=7)).see(3, who("standing", id=7)).outline[1:] == [("down", "rose")]


@pytest.mark.parametrize("fallen", [(), (who("lying"),)], ids=["unseen", "seen"])
def test_a_passer_by_does_not_end_it(fallen):
    story = Story().fall().see(25, *fallen)
    story.see(5, *fallen, who("standing", 2, THERE)).see(9, *fallen, who("standing", 2))
    assert story.outline == [("down", "start")]


def test_a_helper_who_walks_off_with_their_id_does_not_end_it():
    story = Story().fall().see(5, who("lying")).see(30, who("standing", 1, THERE), who("lying", 2))
    assert story.outline == [("down", "start")]


def test_sitting_up_crawling_and_falling_back_are_one_alert():
    story = Story().fall().see(30, who("sitting")).see(5, who("lying", box=THERE)).fall(box=THERE)
    assert story.see(60, who("lying", box=THERE)).outline == [("down", "start")]


def test_an_alert_that_nobody_ended_does_not_hide_the_next_fall():
    story = Story().fall().see(600).see(2, who("standing", 5, THERE)).fall(id=5).see(30, who("lying", 5))
    assert story.outline == [("down", "start")] * 2


def test_down_leaves_out_the_zone_where_they_come_to_lie():
    story = Story({"down": DOWN_OFF_THE_SOFA}).fall().see(600, who("lying", zones=("sofa",)))
    assert not story.see(15, who("lying")).alerts
    assert story.see(10, who("lying")).outline == [("down", "start")]
    off_it = Story({"down": DOWN_OFF_THE_SOFA}).fall(zones=("sofa",)).see(25, who("lying"))
    assert off_it.outline == [("down", "start")]


def test_a_posture_rule_rides_out_flickers_new_ids_and_a_lost_camera():
    story = Story({"floor": FLOOR}).see(60, who("lying", zones=("sofa",)))
    story.see(4, who("lying")).see(1, who("sitting")).see(2, who("lying")).see(1).see(1, who("lying", 2))
    assert not story.alerts
    story.see(2, who("lying", 2)).see(60, status="lost").see(9, who("lying", 3))
    assert story.outline == [("floor", "start")]
    assert story.see(3, who("standing", 3)).outline[1:] == [("floor", "over")]


def test_an_action_rule_takes_a_place_a_posture_and_a_duration():
    rules = {
        "door": Rule(action="wave", inside=["door"]),
        "help": Rule(action="wave", posture="lying", for_s=3),
    }
    story = Story(rules).act("wave", who("standing"), seconds=5).act("wave", who("lying"), seconds=2).see(1)
    story.act("wave", who("standing", zones=("door",))).act("wave", who("lying"), seconds=4)
    assert story.outline == [("door", "start"), ("door", "over"), ("help", "start"), ("help", "over")]


@pytest.mark.parametrize("status", ["lost", "no-signal"])
def test_a_blind_camera_is_an_alert_even_if_it_flickers(status):
    story = Story({"camera": Rule(blind=True, for_s=10)}).see(8, status=status).see(5)
    assert not story.alerts
    story.see(6, status=status).see(1).see(6, status=status).see(3)
    assert story.outline == [("camera", "start"), ("camera", "over")]


def test_an_acknowledged_alert_stays_quiet_until_its_condition_returns():
    story = Story({"floor": FLOOR}).fall().see(30, who("lying"))
    ends = [end for alert in story.rules.active for end in story.rules.acknowledge(alert.id)]
    assert [end.reason for end in ends] == ["acknowledged"] * 2 and not story.rules.acknowledge(ends[0].id)
    assert len(story.see(600, who("lying")).see(5, who("standing")).alerts) == 2
    assert len(story.fall().see(30, who("lying")).alerts) == 4


def test_a_restart_keeps_ids_and_counts_its_own_time():
    before = Story({"floor": FLOOR}).fall().see(12, who("lying"))
    after = Story({"floor": FLOOR})
    after.rules.load_state(before.rules.save_state(), elapsed_s=5)
    # The old id now belongs to someone else.
    (down,) = after.see(4, who("standing", 1, THERE), who("lying", 2)).alerts
    assert down.id == before.rules.pending[0].id
    assert {alert.id for alert in after.rules.active} == {down.id, before.alerts[0].id}
    with pytest.raises(HarecError, match="save_state"):
        after.rules.load_state(b"[]")


@pytest.mark.parametrize(
    "options",
    [{}, {"posture": "flat"}, {"inside": "bed"}, {"action": "wave", "for_s": -1}, {"until_up": True}],
)
def test_a_wrong_rule_is_refused(options):
    with pytest.raises(HarecError, match="expected"):
        Rule(**options)


PEOPLE = st.lists(
    st.builds(
        who, st.sampled_from([None, "standing", "lying"]), st.integers(1, 3), st.sampled_from([HERE, THERE])
    ),
    unique_by=lambda person: person.id,
)


@given(st.lists(st.tuples(PEOPLE, st.sampled_from(["fall", "ok", "lost"]), st.integers(1, 25))))
def test_each_alert_starts_once_and_ends_at_most_once(scenes):
    story = Story({"floor": FLOOR, "camera": Rule(blind=True)}, step=0.5)
    for people, kind, seconds in scenes:
        if kind != "fall":
            story.see(seconds, *(people if kind == "ok" else ()), status=kind)
        elif people:
            story.act("fall", *people)
    active = {alert.id for alert in story.rules.active}
    for alert in story.alerts:
        phases = [other.phase for other in story.alerts if other.id == alert.id]
        assert phases == (["start"] if alert.id in active else ["start", "end"])
