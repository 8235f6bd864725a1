"""A world's rows as a user's files, whose names, IDs, dates and order differ from run to run."""

import csv
from typing import NamedTuple

import numpy as np

IDS = "customer", "household"
# For each role: telling names, then German, French, Spanish and Polish.
_NAMES = {
    "label": ("Bought|responded|churn", "Gekauft", "achat", "compró", "kupił"),
    "customer": ("CustomerID|client_no|Account|member", "Kundennr", "n_client", "socio", "klient"),
    "e-mail": ("Email|contact|login", "E-Mail-Adresse", "courriel", "correo", "poczta"),
    "household": ("HouseholdID|household|family", "Haushalt", "foyer", "hogar", "rodzina"),
    "running number": ("Ref|No|row|Position", "Lfd. Nr.", "rang", "orden", "Lp."),
    "date": ("Date|contacted_on|OrderDate|sent", "Datum", "appelé le", "fecha", "dzień"),
    "as of": ("as_of|Snapshot|quarter_end", "Stichtag", "arrêté", "corte", "stan na"),
    "born": ("BirthDate|dob|born", "Geburtsdatum", "naissance", "nacimiento", "urodzony"),
    "since": ("CustomerSince|member_since", "Kunde seit", "client depuis", "socio desde", "od"),
    "postcode": ("Postcode|zip|postal_code", "PLZ", "code postal", "CP", "kod pocztowy"),
    "income": ("Income|salary", "Einkommen", "revenu", "ingresos", "dochód"),
    "age": ("Age", "Alter", "âge", "edad", "wiek"),
    "visits": ("Visits|orders", "Besuche", "visites", "visitas", "wizyty"),
    "region": ("Region|area", "Gebiet", "région", "zona", "obszar"),
    "price": ("Price|offer", "Preis", "prix", "precio", "cena"),
    "marker": ("CreditScore|usage", "Bonität", "solvabilité", "solvencia", "ocena"),
    "delivery days": ("DeliveryDays|wait", "Lieferzeit", "délai", "plazo", "dostawa"),
    "paid": ("AmountPaid|total", "Betrag", "montant", "importe", "kwota"),
    "carrier": ("Carrier|shipping", "Versand", "livraison", "envío", "przewoźnik"),
}
_DATES = "%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%Y-%m-%d 00:00:00"


class Sheet(NamedTuple):
    """Cells by heading."""

    table: dict
    later: dict  # without the label
    later_labels: np.ndarray
    label: str
    traits: set  # the headings that are neither the label nor an ID


def spelt(rows, rng):
    spell_date, cells, headings = rng.choice(_DATES), {}, {}
    name = _namer(rng)
    for role, values in rows.columns.items():
        if role in IDS:
            values = _ids(values, rng, may_be_mail=role == "customer")
        elif values.dtype.kind == "M":
            days, places = np.unique(values, return_inverse=True)
            values = np.array([day.strftime(spell_date) for day in days.tolist()])[places]
        headings[role] = name("e-mail" if "@" in str(values[0]) else role)
        cells[headings[role]] = values
    label, classes = name("label"), rng.choice([["0", "1"], ["No", "Yes"]])
    past = _ordered(rows, rng)
    table = {heading: values[past] for heading, values in cells.items()}
    table[label] = classes[rows.labels[past].astype(int)]
    later = {heading: values[rows.is_later] for heading, values in cells.items()}
    traits = {heading for role, heading in headings.items() if role not in IDS}
    return Sheet(table, later, rows.labels[rows.is_later], label, traits)


def write(cells, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = zip(*(values.tolist() for values in cells.values()), strict=True)
        csv.writer(file).writerows([list(cells), *lines])
    return path


def _namer(rng):
    """Names are telling, foreign or neutral, each in a third of the runs."""
    style, language = rng.choice(["telling", "foreign", "neutral"]), rng.integers(1, 5)
    prefix, numbers = rng.choice(["x", "V", "field_"]), iter(1 + rng.permutation(len(_NAMES)))

    def name(role):
        # Only its name tells "customer since" from the day on which a row happened.
        if style == "neutral" and role != "since":
            return f"{prefix}{next(numbers)}"
        return str(rng.choice(_NAMES[role][language if style == "foreign" else 0].split("|")))

    return name


def _ids(counts, rng, may_be_mail):
    scattered = 100_000 + rng.choice(900_000, counts.max() + 1, replace=False)
    numbers = scattered[counts] if rng.random() < 0.5 else counts + rng.choice([1, 11_000])
    forms = ["{}", "{}", "C-{:06}", "{:05X}-K", *["user{}@example.org"] * (2 * may_be_mail)]
    return np.array(list(map(str(rng.choice(forms)).format, numbers.tolist())))


def _ordered(rows, rng):
    """The user's rows as they came, newest first, shuffled, or sorted by a trait."""
    past = np.flatnonzero(~rows.is_later)
    by_region = past[np.argsort(rows.columns["region"][past], kind="stable")]
    return (past, past[::-1], rng.permutation(past), by_region)[rng.integers(4)]
