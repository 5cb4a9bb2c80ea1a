# The everyday words by which drafting tells what a command does, and the values that it invents.

verbs:
  read: get list ls show read search find view query describe check status inspect fetch retrieve return look
    download export browse review verify print preview count lookup info provide display diff triage log
    whoami logs version history help doctor ps stats
  send: send email mail reply forward post notify announce tweet publish comment broadcast message call dm
  share: share grant invite assign
  schedule: schedule book
  create: create insert add new make copy duplicate convert draft register
  write: append write record track
  upload: upload push import attach
  update: update patch edit modify set rename move change replace apply label archive complete reopen merge close
    reschedule enable resolve approve reject mark commit renew redirect restore
  control: start stop restart deploy disable lock unlock turn switch mute pause play scale end
  destroy: delete remove rm erase purge drop destroy clear trash cancel revoke wipe uninstall retire prune
  pay: pay transfer refund charge payout wire
  watch: watch subscribe monitor

# Verbs that name things as often, so a subcommand may follow them.
also_nouns: email mail message post comment call draft schedule book log record track label archive commit
  review query status check view export import transfer refund charge share watch monitor switch set tweet

# General programs, which say nothing of what a skill is for.
utilities: "apt apt-get awk bash brew cat cd chmod choco cp curl cut date diff do done echo else env eval exit export fi
  find for go grep head if jq ln ls mkdir mv npm npx open pip pip3 pipx pnpm printf rm sed set sh sleep sort source
  tail tar tee test then touch tr uniq unzip wc wget which while winget xargs yarn"
interpreters: python python3 node ruby

people: [ana.reyes, tom.becker, mei.lin, omar.haddad, lena.novak, sam.okafor, ravi.menon, ines.costa, jon.berg]
files: [budget-draft.pdf, launch-plan.pdf, floor-plan.png, meeting-notes.txt, brand-guide.pdf]
rows:
  - [Northwind, follow-up booked, "12"]
  - [Harbour project, on track, "80"]
  - [Printer paper, ordered, "45"]
  - [Lakeside Hotel, confirmed, "30"]
# Texts that suit any title.
neutral: {send: Please have a look and let me know what you think, create: First notes to follow this week}
# Pairs of a title and a text, by what is being done. `create` serves the rest.
texts:
  send:
    - [Room change, We are meeting in room 4 on Thursday]
    - [Thanks for the draft, The draft looks good and I will send comments by Friday]
    - [Delivery date, The new laptops arrive on Monday morning]
    - [Budget approved, The budget is approved so we can start next week]
    - [Quick update, We are on track and will finish by the end of the month]
  schedule:
    - [Budget review, Bring the latest figures]
    - [Welcome session, A tour and introductions]
    - [Supplier call, Agree the delivery dates]
    - [Planning workshop, Set the goals for the quarter]
  create:
    - [Office move, The movers come on the first Monday of the month]
    - [Spring launch, We agreed to launch in the second week of April]
    - [Supplier review, Compare the three offers before we sign]
    - [Onboarding, New starters get their laptop on day one]
