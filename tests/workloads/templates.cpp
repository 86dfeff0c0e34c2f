// Instantiates much of the standard library and of a JSON library.
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

int main()
{
    std::map<std::string, std::vector<double>> rows;
    for (int i = 0; i < 30000; i++)
        rows[std::regex_replace(std::to_string(i), std::regex("[0-4]+"), "x")].push_back(i);
    auto parsed = nlohmann::json::parse(nlohmann::json(rows).dump());
    return nlohmann::json::from_cbor(nlohmann::json::to_cbor(parsed)) != parsed;
}
