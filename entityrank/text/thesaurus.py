"""Model-written lists of English words that say the same thing, and of words that rule each other out.

People ask in everyday words, and documents answer in formal ones. Word vectors miss many such pairs, most of all
where one side has several words, and they take opposites for synonyms.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from entityrank.text.languages import english_stemmer

Stems = tuple[str, ...]

# A line is a group. A phrase may be in several, one for each sense.
_ALIKE = """
boss, president, chief executive, ceo, head, chairman, managing director, in charge
boss, manager, supervisor, line manager
chair, head, lead, leader, chairperson, preside, run
finance chief, cfo, chief financial officer, treasurer, finance director
staff, employee, worker, personnel, workforce, headcount
job, role, position, title, occupation, post
job, employment, work
hire, employ, recruit, appoint, take on, engage
fire, sack, let go, dismiss, terminate, lay off, severance, redundancy
quit, resign, step down, leave
take over, succeed, replace, successor
newcomer, new member, new hire, starter, onboard
intern, internship, placement, trainee
pay, salary, wage, earn, compensation, remuneration, paid
holiday, vacation, leave, time off, days off, pto
sick, ill, illness, unwell
pension, retirement
pensioner, retiree, elderly, senior, older
perk, benefit, allowance
bonus, incentive
work from home, remote, telework
trial period, probation
client, customer, buyer, purchaser, bill to, sold to
buy, purchase, acquire, take over, procure, order
seller, vendor, supplier, provider, licensor
sell, sale, sold, revenue
builder, contractor, construction
build, construct, erect
landlord, lessor, owner
tenant, renter, lessee, occupant
rent, lease, rental, tenancy
flat, apartment, unit, premises, property
home, house, housing, dwelling, household, residence
shop, store, outlet, retail
factory, plant, facility, mill
company, firm, business, corporation, organization, organisation, employer
subsidiary, affiliate, branch
maker, manufacturer, producer
make, produce, manufacture, turn out, output, production, capacity
lender, bank, creditor
owe, borrower, debtor, debt
owe, due, payable, balance, outstanding, total, unpaid, liability
owed, receivable
loan, credit, borrow, debt, advance, mortgage
pay back, repay, refund, reimburse, money back
pay off, repay, mature, maturity, settle
back, guarantee, guarantor, vouch
contract, agreement, deal
change, amend, amendment, modify, revise, alter, update
sign, execute, enter into, signature, dated
start, begin, commence, commencement, effective, kick off, take effect, open
end, expire, expiry, expiration, terminate, termination, finish, run out, until, conclude
finish, complete, completion, done
cancel, terminate, cancellation, withdraw, rescind, back out, pull out
renew, extend, extension, roll over
last, term, period, duration, length
warning, notice, heads up
tell, notify, inform, advise, notice
deadline, due, no later than, cut off, closing date
late, overdue, past due, arrears, delay, delinquent
fine, penalty, penalize, sanction
cost, price, fee, charge, rate, amount, pay
cost, expense, spend, expenditure, outlay, spending
bill, invoice, statement
bill, expense, charge
deposit, down payment, up front, advance payment, bond
discount, rebate, reduction, off
free, no charge, complimentary, no cost, without charge
worth, value, valuation, price
money, fund, funding, capital, cash, finance, financing
budget, appropriation, allocation, funding
payout, payment, benefit, award, compensation
one off, lump sum, one time, single payment
profit, net income, earnings, bottom line, net profit, surplus
revenue, sales, turnover, top line, takings, bring in, income
loss, deficit, shortfall, lose
tax, vat, gst, duty, levy, taxation
buyback, buy back, repurchase
share, stock, equity
shareholder, stockholder, investor
ticker, symbol, nyse, nasdaq
stock, inventory, inventories
admin, administrative, administration, overhead
ad, advert, advertising, marketing, promotion
research, r&d, development
building, property, premises, plant
equipment, gear, kit, machinery, apparatus, hardware
total, overall, in all, altogether, sum, aggregate, combined
average, mean, typical, median, usual
most, maximum, max, highest, at most, cap, limit, up to, not to exceed, ceiling, top
least, minimum, min, lowest, at least, floor, no less than, not less than
biggest, largest, greatest, highest, top, main, leading
smallest, tiniest, lowest, least, fewest
main, primary, principal, chief, major, key
latest, newest, most recent, current
share, percent, percentage, proportion, fraction
number, count, quantity, qty
go up, rise, increase, grow, growth, climb, gain, higher, jump, raise
go down, fall, decrease, decline, drop, shrink, lower, slump, reduce, cut, downturn
yearly, annual, annually, per year, a year, per annum, each year
monthly, per month, a month, each month
weekly, per week, a week, each week
daily, per day, a day, each day, per diem
hourly, per hour, an hour
quarter, three months, thirteen weeks, 13 week
half year, six months, twenty six weeks, 26 week, first half
nine months, thirty nine weeks, 39 week
year ago, prior year, previous year, last year, year earlier, year before
so far, to date, cumulative
expect, forecast, project, estimate, anticipate, predict, outlook, guidance
plan, propose, schedule, intend, meant to, supposed to
goal, target, objective, aim, purpose
law, act, statute, legislation, regulation
law, govern, jurisdiction
rule, policy, requirement, guideline
scheme, program, programme, plan, initiative
sue, lawsuit, litigation, complaint, legal action, suit
lawyer, attorney, counsel, solicitor, legal
argument, dispute, disagreement, conflict
fight, appeal, contest, challenge
guilty, convict, conviction
jail, prison, imprisonment, custody, incarceration
offence, offense, crime, violation, felony
offender, defendant, criminal
break, breach, violate, default, infringe
lie, perjury, false statement, misrepresent
fake, counterfeit, forged, infringing
real, genuine, authentic, actual
secret, confidential, private, non disclosure
allow, permit, authorize, may, entitle, permission
ban, prohibit, forbid, bar, not allowed
need, require, must, mandatory, necessary, have to
approve, sign off, accept, authorize, adopt, pass, vote through, ok, ratify, consent
turn down, reject, deny, refuse, decline
object, oppose, objection, against
pick, choose, select, elect, appoint, nominate
decide, determine, resolve, decision
suggest, propose, recommend, idea
worry, concern, uneasy, doubt, nervous
ask, request, apply, application, claim
answer, reply, respond, response, hear back
check, verify, verification, review, inspect, audit, examine, test
look after, maintain, manage, responsible, in charge, oversee, handle
set up, create, establish, organize, organizer, found, form, arrange
set up, install, configure, setup
registered, incorporated, organized, corporation
based, located, headquartered, headquarters, address, office
where, location, site, venue, place
town, city
country, nation
worldwide, global, world, international
abroad, overseas, foreign, international
us, united states, america, usa, american
uk, united kingdom, britain, british
eu, european union, european commission
government, federal, state, department, agency
postcode, zip, postal code
phone, telephone, tel, call, mobile, cell, ring
email, e mail, mail
website, site, url, web, link, homepage
online, internet, web, e commerce, digital
contact, reach, get in touch, enquiries, inquiries, questions
send, submit, deliver, mail, post, ship, dispatch, forward
hand over, deliver, transfer, provide, give, supply, furnish, release
hand out, issue, award, assess, distribute, grant
get, receive, obtain, collect
keep, retain, store, hold, retention, preserve
delete, remove, erase, destroy, get rid of, drop, discard
shipping, delivery, postage, freight, carriage
arrive, arrival, check in, eta
leave, depart, departure, check out
trip, travel, journey
flight, airfare, air travel, airline
hotel, lodging, accommodation
food, meal, catering, lunch, dinner
car, vehicle, automobile
book, reserve, reservation, booking
sign up, register, enrol, enroll, subscribe, join
meeting, call, session, conference, webcast
attend, present, attendee, attendance, participant, take part, participate, was there, came
miss, absent, apologies, regrets, away
notes, minutes, scribe, secretary
talk, discuss, speak, discussion
talk, presentation, lecture, speech
committee, board, council, panel
task, action, action item, to do
put off, postpone, defer, delay, reschedule
wait, pending, outstanding, backlog
write, author, wrote, written by, prepared by, drafted
come out, release, publish, launch, issue, debut, premiere
announce, report, unveil, introduce, launch
film, movie
star, actor, actress, cast, play
direct, director, filmmaker
ticket, issue, bug, case
kind, type, sort, category, class
urgent, priority, severity
close, resolve, fix
open, create, file, raise, report
file, attachment, attach, document
problem, trouble, issue, difficulty, fault, error, failure
fix, repair, mend, patch, correct, maintenance
flag, switch, option, argument, parameter
setting, configuration, config, variable, preference
turn on, enable, switch on, activate
turn off, disable, switch off, deactivate, suppress
folder, directory
log in, login, sign in, authentication
password, passcode, credential, pin
repo, repository
pr, pull request
version, release, edition
program, software, application, app, tool
code, source
text message, sms
sound, audio
picture, image, photo, photograph
laptop, computer, pc, device
tablet, ipad
show, display, print, list, indicate
find, detect, discover, identify, look for, catch, spot
use, utilize, usage, purpose
help, assist, assistance, support, aid
advice, guidance, recommendation
stop, prevent, halt, cease, block, avoid
widen, expand, extend, broaden
cover, include, coverage
cover, insurance, insured
guarantee, warranty
danger, risk, hazard, threat
hurt, injure, injury, harm, wound
die, death, kill, dead, mortality, fatal, killer, fatality
disease, illness, sickness, condition, disorder
doctor, physician, surgeon, gp, clinician
drug, medicine, medication, pharmaceutical, pharmacy
health, healthcare, medical, clinical
heart, cardiac, coronary, cardiovascular
sight, vision, see, blind, visual
hear, deaf, hearing
disabled, disability, impairment
serious, severe, major
kid, child, children, minor, youth
baby, infant, newborn
woman, women, female
man, men, male
people, person, individual, population, resident
latino, hispanic
black, african american
poor, poverty, low income
jobless, unemployed, unemployment, out of work
student, pupil, learner
teacher, instructor, tutor, lecturer, professor
class, course, lesson, module
test, exam, examination, assessment, quiz
grade, mark, score
college, university, school
relative, family, kin
couple, pair, partner, spouse
charity, non profit, nonprofit, not for profit
hr, human resources, personnel
survey, poll, interview, questionnaire
eat, diet, feed, food
live, inhabit, habitat, reside
farm, agriculture, agricultural, domestic, livestock
pet, animal, dog, cat
rubbish, trash, garbage, waste, refuse
power, electricity, energy
bills, utilities
broken, damaged, defective, faulty
big, large, size, area
heavy, weigh, weight
tall, height, high
wide, width
deep, depth
far, distance
fast, speed, quick, rapid
hot, temperature, warm, heat
old, age, aged
cheap, inexpensive, low cost
often, frequency, every, interval
normally, usually, typically, generally
about, approximately, roughly, around
before, prior, earlier, in advance, ahead
after, following, later, subsequent
why, because, due to, reason, cause, result of, driven by
work out, calculate, compute, based on
mean, define, definition, stand for, refer to
called, name, known as, titled
win, winner, award, prize
rival, competitor, competition
"""
# On each line, the words between two bars rule out those between two others.
_OPPOSED = """
start begin commence commencement opening open | end finish expire expiry expiration closing close completion
minimum min least lowest smallest fewest | maximum max most highest largest biggest greatest | median | average mean
best | worst
first earliest | second | third | fourth | fifth | last final latest
next following | previous prior
before earlier | after later
above over more exceed older | below under less fewer younger
increase rise grow gain | decrease fall decline drop loss
gross | net
basic | diluted
subtotal | total
arrival arrive | departure depart
checkin | checkout
import | export
buy buyer purchase purchaser | sell seller vendor
landlord lessor | tenant lessee
lender | borrower
employer | employee
licensor | licensee
plaintiff | defendant
sender | recipient
payable | receivable
asset | liability
debit | credit
billing | shipping delivery
phone telephone tel | fax
present attend | absent apologies
approve accept | reject deny
win winner | lose loser
enable | disable
input | output
upload | download
born birth | die death
male man men boy | female woman women girl
father | mother
husband | wife
adult | child children
domestic | foreign international
urban | rural
indoor | outdoor
internal | external
public | private
north northern | south southern | east eastern | west western | northeast | midwest
morning | afternoon | evening | night
weekday | weekend
spring | summer | autumn | winter
hourly | daily | weekly | monthly | quarterly | yearly annual annually
standard | express | premium
old | new
"""


def stems_of(words: Sequence[str]) -> Stems:
    return tuple(map(english_stemmer(), map(str.lower, words)))


def paraphrases(stems: Stems) -> Iterator[tuple[range, set[Stems]]]:
    """Each run of these stems that can be said otherwise, and the other ways.

    >>> [(run, stems_of(["net", "income"]) in ways) for run, ways in paraphrases(stems_of(["bottom", "line"]))]
    [(range(0, 2), True)]
    """
    groups, start = _groups(), 0
    while start < len(stems):
        runs = (stems[start : start + length] for length in (3, 2, 1))
        run = next((each for each in runs if each in groups), ())
        if run:
            yield range(start, start + len(run)), groups[run] - {run}
        start += len(run) or 1


@cache
def _groups() -> dict[Stems, set[Stems]]:
    groups = defaultdict[Stems, set[Stems]](set)
    for line in _ALIKE.strip().splitlines():
        phrases = {stems_of(phrase.split()) for phrase in line.split(", ")}
        for phrase in phrases:
            groups[phrase] |= phrases
    return dict(groups)


@cache
def opposites() -> list[list[Stems]]:
    """For each choice, the stems of each side."""
    lines = _OPPOSED.strip().splitlines()
    return [[stems_of(side.split()) for side in line.split(" | ")] for line in lines]
