import pytest

from metagate.model.errors import InvalidFile
from metagate.policy.decisions import decide
from tests.policy.policies import NOW, load, question

HOLDING = {
    "pii.email": "email EMAIL userEmail e_mail e-mail email_address EmailAddress customer_email "
    "contact_emails work_email2 billing_email_addr mail c_email_address email_lower primaryEmail",
    "pii.phone": "phone phone_number PhoneNumber homePhone mobile mobile_no cellphone telephone fax c_phone "
    "contact_number msisdn phone2 customer_tel day_phone phone_e164",
    "pii.name": "first_name lastName c_first_name surname full_name customer_name fname middle_name "
    "cardholder_name name_on_card patientFullName",
    "pii.address": "address address_line_1 street street_address shipping_address billingAddress postcode "
    "postal_code zip zip_code address2 c_address ca_street_name",
    "pii.birth_date": "dob birth_date dateOfBirth birthday customer_dob BIRTHDATE",
    "pii.national_id": "ssn employee_ssn social_security_number passport_no national_id tax_id cpf "
    "drivers_license_number ssn_last4",
    "pii.card": "card_number creditCard credit_card_no cc_num cvv pan CardNumber",
    "pii.iban": "iban payee_iban bank_account_number bankAccount",
    "pii.ip_address": "ip ip_address client_ip clientIp remote_addr last_login_ip ipv4 IPAddress",
    "secret": "password password_hash encrypted_password passwd pwd api_key apiKey client_secret "
    "access_token refresh_token private_key",
}
INNOCENT = [
    "id",
    "name",
    "table_name",
    "file_name",
    "product_name",
    "company_name",
    "brand_name",
    "username",
    "user_name",
    "hostname",
    "driver_name",
    "email_verified",
    "is_email",
    "has_email",
    "email_count",
    "num_emails",
    "email_opt_in",
    "email_sent_at",
    "email_template_id",
    "email_domain",
    "voicemail",
    "send_email",
    "mailing_list_id",
    "emailed_at",
    "phone_type",
    "has_phone",
    "microphone",
    "headphones",
    "iphone",
    "is_mobile",
    "automobile_no",
    "hotel",
    "motel_number",
    "intel",
    "mac_address",
    "wallet_address",
    "contract_address",
    "memory_address",
    "address_id",
    "address_type",
    "ip_country",
    "zip_file",
    "gzip",
    "wall_street_index",
    "membership",
    "ownership",
    "tooltip",
    "ship_date",
    "relationship",
    "tip",
    "vip",
    "skip",
    "description",
    "birth_rate",
    "adobe",
    "lessn",
    "session",
    "class_number",
    "international_id",
    "tax_rate",
    "tax_amount",
    "sales_tax_id",
    "card_type",
    "card_id",
    "scorecard_number",
    "gift_card_balance",
    "discard_no",
    "span",
    "japan",
    "company",
    "panel",
    "account_number",
    "taliban",
    "password_changed_at",
    "password_policy",
    "has_password",
    "secretary",
    "token_count",
    "input_tokens",
    "primary_key",
    "foreign_key",
    "sort_key",
    "first_order_date",
    "last_login",
    "full_price",
]


@pytest.fixture(scope="module")
def classifiers(tmp_path_factory):
    return load(tmp_path_factory.mktemp("policy"), "builtin_classifiers: on").classifiers


def found(classifiers, name):
    return {tag for _, tag in classifiers.infer(name, "")}


@pytest.mark.parametrize("tag", HOLDING)
def test_the_usual_names_get_their_tag_and_no_other(classifiers, tag):
    assert [name for name in HOLDING[tag].split() if found(classifiers, name) != {tag}] == []


def test_names_that_only_look_alike_get_none(classifiers):
    assert [name for name in INNOCENT if found(classifiers, name)] == []


def test_a_name_made_for_backtracking_is_still_answered(classifiers):
    for name in (f"email{'1' * 120}x", "user_" * 200, f"ssn{'_1' * 60}x"):
        assert not found(classifiers, name)


def test_they_are_off_until_asked_for_and_can_be_chosen_one_by_one(tmp_path):
    assert not found(load(tmp_path, "rules: []").classifiers, "email")
    assert not found(load(tmp_path, "builtin_classifiers: off").classifiers, "email")
    chosen = load(tmp_path, "builtin_classifiers: [Email, card]").classifiers
    assert [name for name in ("email", "phone", "cvv") if found(chosen, name)] == ["email", "cvv"]
    with pytest.raises(InvalidFile, match='did you mean "email"'):
        load(tmp_path, "builtin_classifiers: [emial]")


def test_they_restrict_nested_fields_too_and_grant_nothing(tmp_path):
    policy = """
    builtin_classifiers: all
    rules:
      - {id: read, effect: allow, actions: select, principals: "user:u"}
      - {id: by-tag, effect: allow, actions: select, tag: pii, principals: "user:v"}
      - {id: hide, effect: mask, tag: pii, mask: hash, principals: "*"}
    """
    index = load(tmp_path, policy)
    types = {"id": "int64", "homePhone": "string", "buyer": "struct<dob date>"}
    masks = decide(index, question("lake.s.t", types, types=types), NOW).masks
    assert [mask[:2] for mask in masks] == [("homePhone", "hash"), ("buyer", "nullify")]
    assert not decide(index, question("lake.s.t", ["homePhone"], user="v"), NOW).allowed
