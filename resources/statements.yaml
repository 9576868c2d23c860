# The words by which a figure's meaning is read, in English and German. Entries are parted by spaces, and _ stands for a
# space within one.

units:
  minute: minute minutes min mins minuten
  hour: hour hours hr hrs stunde stunden std
  day: day days tag tage tagen
  week: week weeks wk wks woche wochen
  month: month months monat monate monaten
  year: year years yr yrs jahr jahre jahren
  percent: "% percent per_cent prozent"
  dollar: $ usd dollar dollars
  euro: € eur euro euros
  pound: £ gbp pound pounds pfund
  franc: chf franken francs
  cent: cent cents p pence ct
  time: times mal
  night: night nights nacht nächte nächten
  person: people persons personen
  mile: mile miles meilen
  kilometre: km kilometres kilometers kilometer kilometern
  share: shares options aktien

# Before a figure.
bounds:
  most: up_to at_most maximum max no_more_than not_more_than not_exceed capped cap limited_to limit within bis_zu höchstens
    maximal innerhalb binnen spätestens
  least: at_least minimum min no_less_than no_fewer_than mindestens wenigstens
  above: more_than longer_than greater_than over above beyond exceeds exceeding > ≥ mehr_als länger_als über ab
  below: less_than fewer_than shorter_than under below < ≤ weniger_als unter
  after: after nach
  every: every each per alle
  first: first last next past ersten letzten nächsten

periods:
  hour: hourly stündlich
  day: daily täglich
  week: weekly wöchentlich
  month: monthly monatlich
  year: annual annually yearly per_annum jährlich

# A sentence with one of these gives an example or a former rule.
examples: example examples instance e.g eg suppose imagine sample previously formerly used_to last_year beispiel beispielsweise z.b z._b
  bisher früher instead_of statt

# Each stands for the first of its line.
synonyms:
  - vacation holiday holidays annual_leave pto paid_time_off
  - urlaub erholungsurlaub
  - budget allowance stipend
  - parent parental new_parents new_parent
  - probation probationary
  - notice notify in_advance ahead beforehand im_voraus vorher
  - respond response reply answered
  - relative family_members family_member
  - workweek working_week work_week
  - hotel hotel_stays hotel_stay
  - remote remotely
  - sick sickness
  - meal meals
  - hotel lodging accommodation
  - submit file hand_in
  - einreichen eingereicht einzureichen
  - carry roll carryover carry_over carried_over roll_over carry_forward carried_forward

# Who gives something: in "Acme offers 25 days", the name is no part of the subject.
giving: offers provides gives grants pays contributes covers allows reimburses matches will gewährt bietet zahlt erstattet

# They say nothing of what a figure is for.
neutral: >-
  a an the of to in on at by as for from with is are be been being it its this that these those there their they them you your
  we our us all any each every everyone everybody per and or also can may must shall should will would have has had do does
  get gets got receive receives received give gives given grant grants granted offer offers offered provide provides provided
  entitled entitlement eligible allow allows allowed take takes took taken come comes enjoy enjoys need needs needed require
  requires required expect expected encouraged include includes last lasts lasting long length total totals amount amounts
  worth set stands currently now about around approximately roughly only just remember note please standard typical normal
  usual usually employee employees staff worker workers colleague colleagues member members team company people person
  paid pay pays payment off time period calendar working work business consecutive contiguous up out than more least most
  maximum minimum max limit limited cap capped within exceed policy use who which
  but much many some same possible still then so here generally normally typically always well able two three four five actually one spend spent claim cover covers covered
  contribute contributes reimburse reimburses reimbursed cost costs earn earns accrue accrues cannot not made make
  der die das den dem des ein eine einen einem einer eines und oder auch von vom zu zum zur im in an am auf für mit bei pro je
  ist sind wird werden hat haben hast kann können muss müssen darf dürfen soll sollen es sie ihr ihre ihnen du dir dein deine
  wir uns unser unsere alle allen jede jeder jedem jeden jedes sich erhält erhalten erhältst bekommt bekommen bekommst
  beträgt betragen dauert dauern umfasst gilt gelten gibt steht stehen liegt gewährt gewähren bietet bieten zahlt zahlen gezahlt
  erstattet anspruch höhe insgesamt derzeit etwa ca nur bezahlt bezahlten bezahlter bezahlte mitarbeiter mitarbeitende
  mitarbeitenden mitarbeitern mitarbeiterin mitarbeiterinnen innen beschäftigte beschäftigten arbeitnehmer angestellte
  angestellten unternehmen firma arbeit werk kalender dauer bis höchstens maximal mindestens innerhalb binnen spätestens als

# They say whom or which case a figure is for, so two figures conflict only if they have the same ones.
cases: >-
  part-time teilzeit teilzeitkräfte teilzeitbeschäftigte intern interns praktikanten trainee trainees apprentice apprentices
  auszubildende azubis student students werkstudenten contractor contractors freelancer freelancers temporary seasonal senior
  junior manager managers executive executives director directors founder founders führungskräfte dependent dependents spouse
  family single individual disabled schwerbehinderte unpaid unbezahlt unbezahlten unbezahlter extra additional further
  zusätzlich zusätzliche zusätzlichen weitere carry unused remaining domestic
  international abroad overseas inland ausland in-network out-of-network mothers fathers weekend weekends premium notice no non without ohne

# The same, but not in a heading, such as "Your first day".
ordinals: first second third initial ersten zweiten

places: >-
  africa america argentina asia australia austria belgium brazil britain bulgaria canada chile china colombia croatia czechia
  denmark egypt england estonia europe finland france germany greece hungary india indonesia ireland israel italy japan kenya
  korea latvia lithuania luxembourg malaysia mexico netherlands nigeria norway pakistan peru philippines poland portugal
  romania russia scotland serbia singapore slovakia slovenia spain sweden switzerland taiwan thailand turkey ukraine vietnam
  wales zealand kingdom states emirates uk usa uae eu emea apac latam dach american australian austrian british canadian dutch
  french german indian irish italian japanese polish spanish swedish swiss california texas york london paris berlin munich
  belgien dänemark deutschland frankreich großbritannien indien irland italien niederlande norwegen österreich polen schweden
  schweiz spanien tschechien ungarn bayern hessen sachsen hamburg münchen wien zürich

# Alone they name no subject, so the heading above them has to.
vague: duration range leave budget bonus fee discount deadline rate price payment benefit request meeting frist zuschuss prämie antrag
