phrases:
  pair: "{first} und {second}"
  either: "{first} oder {second}"
  including: "darunter {topics}"
  answers: "Beantwortet Fragen zum Thema {title}. Verwenden, wenn es um Folgendes geht: {topics}."
  looks_up: "Schlägt Werte in der Tabelle {title} nach. Verwenden, wenn jemand eine Angabe daraus braucht, etwa {topics}."
  also: "Behandelt auch: {topics}."
  example: "Auch für Fragen wie „{question}“"
  source: "Dies stammt aus „{title}“."
  guidance: "Gib Zahlen und Bedingungen genau wieder. Wenn der Text eine Frage nicht beantwortet, sage das, statt zu raten."
  read: "Zu {topics} lies {link}."
  table: "Schlage Werte in {link} nach und gib sie genau wieder. Die Tabelle hat {rows} und die Spalten {columns}."
  row: "{count} Zeile"
  rows: "{count} Zeilen"
generic: >-
  zweck, ziel, geltungsbereich, einleitung, einführung, vorwort, präambel, überblick, übersicht, zusammenfassung, hintergrund,
  begriffe, definitionen, glossar, inhalt, inhaltsverzeichnis, anhang, anlage, zuständigkeiten, verfahren, ablauf, allgemeines,
  grundsätze, willkommen, schlussbestimmungen, inkrafttreten, version, folie
dull: >-
  mitarbeiter, mitarbeitern, mitarbeiters, mitarbeiterin*, mitarbeitende*, beschäftigte*, unternehmen, unternehmens, firma, team,
  teams, person, personen, richtlinie*, regel, regeln, regelung*, beispiel*, abschnitt*, kapitel*, handbuch*, tag, tage, tagen,
  tages, woche, wochen, monat, monate, monaten, monats, jahr, jahre, jahren, jahres, stunde, stunden, hinweis, hinweise, frage,
  fragen, fall, fälle*, euro, cent, prozent, abs, absatz, satz, anlage, fassung, stand, version, übrigen, gmbh, grund, gründe*,
  höhe, rahmen, sinne, maßgabe, uhr
subjects:
  leave:
    title: Abwesenheit
    words: >-
      *urlaub*, *feiertag*, abwesenheit*, krankmeld*, krankheit*, krank, erkrankung*, erkrankt*, arbeitsunfähig*, elternzeit, mutterschutz*,
      schwanger*, pflegezeit, freistellung*, sabbat*, trauerfall, todesfall, ferien
  pay:
    title: Vergütung
    words: "*gehalt*, gehälter*, lohn*, *vergütung*, entgelt*, bonus*, *prämie*, provision*, *zuschläge, weihnachtsgeld, *beteiligung, sonderzahlung*"
  benefits:
    title: Zusatzleistungen
    words: >-
      *versicherung*, *altersvorsorge, *altersversorgung, *rente*, vermögenswirksam*, zusatzleistung*, sozialleistung*, benefit*,
      jobrad, jobticket, dienstrad, deutschlandticket, *zuschuss, *rabatt*, kinderbetreuung, fitness*, gesundheitsförderung
  expenses:
    title: Reisekosten
    words: "*reise*, spesen*, auslagen*, *erstattung*, *pauschale*, tagegeld*, hotel*, übernachtung*, verpflegung*, fahrtkosten*, kilometer*, dienstwagen*, firmenwagen*, beleg*, bewirtung*, *kreditkarte*, budget*, umzug*"
  hiring:
    title: Personalsuche
    words: "*bewerb*, stellenausschreibung*, vorstellungsgespräch*, recruiting, *empfehlung*, kandidat*, neueinstellung*"
  onboarding:
    title: Einarbeitung
    words: einarbeitung*, onboarding, erste* arbeitstag, erste* tag, probezeit, willkommen, pate, patin, eintritt
  leaving:
    title: Arbeitsverhältnis
    words: "*kündig*, arbeitsvertrag*, *zeugnis*, austritt*, abfindung*, aufhebungsvertrag, nebentätigkeit*, befrist*, beendigung"
  conduct:
    title: Verhalten
    words: >-
      verhalten*, *belästigung*, diskriminier*, mobbing, beschwerde*, abmahnung*, hinweisgeb*, gleichbehandlung*, vielfalt, alkohol*,
      drogen*, rauch*, kleid*, geschenk*, korruption*, bestechung*, interessenkonflikt*, compliance
  growth:
    title: Entwicklung
    words: >-
      weiterbildung*, fortbildung*, *schulung*, seminar*, mentor*, coaching, karriere*, beförderung*, *beurteilung*, feedback*,
      zielvereinbarung*, mitarbeitergespräch*, jahresgespräch*, konferenz*, studium
  working:
    title: Arbeitsalltag
    words: >-
      *arbeitszeit*, gleitzeit*, kernzeit*, teilzeit*, überstunde*, mehrarbeit, schicht*, *pause*, zeiterfassung, homeoffice,
      home-office, mobile* arbeit*, telearbeit, *bereitschaft*, besprechung*, meeting*, kommunikation*
  security:
    title: IT und Datenschutz
    words: >-
      passw*, kennw*, datenschutz*, personenbezogen*, dsgvo, vertraulich*, it-sicherheit, informationssicherheit, phishing, laptop*,
      notebook*, *handy*, software, e-mail*, internet*, vpn, datensicherung, soziale* medien, social media, datei*
  safety:
    title: Arbeitsschutz
    words: arbeitsschutz*, arbeitssicherheit, *unfall*, *unfälle*, erste hilfe, ersthelfer*, brand*, notfall*, gefahr*, schutzausrüstung, ergonom*
  premises:
    title: Arbeitsplatz
    words: park*, besucher*, kantine*, *küche*, schreibtisch*, gebäude*, *ausweis*, schlüssel*, zutritt*, empfang, büromaterial
  purchasing:
    title: Einkauf
    words: einkauf*, beschaffung*, lieferant*, bestellung*, rechnung*, ausschreibung*
  company:
    title: Das Unternehmen
    words: leitbild, unsere werte, unternehmenskultur, unsere geschichte, strategie, organigramm, über uns
synonyms:
  - Urlaub, Erholungsurlaub, freie Tage
  - Arbeitsunfähigkeit, Krankmeldung, Krankheit, krank sein
  - Elternzeit, Mutterschutz, Geburt eines Kindes
  - Vergütung, Entgelt, Gehalt, Lohn
  - Altersvorsorge, Altersversorgung, Betriebsrente
  - Reisekosten, Dienstreisen, Spesen
  - mobiles Arbeiten, Telearbeit, Homeoffice
  - Mehrarbeit, Überstunden
  - Beendigung, Austritt, Kündigung
  - Weiterbildung, Fortbildung, Kurse
  - Einarbeitung, Onboarding, neue Kollegen
  - Belästigung, Mobbing
  - Beschaffung, Einkauf, Bestellungen
  - Dienstwagen, Firmenwagen
